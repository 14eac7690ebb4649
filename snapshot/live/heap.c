/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/heap.h"

#include "languages/go/rules.h"
#include "objfile/locate.h"
#include "objfile/symbolizer.h"
#include "runtime/unwind/call_site.h"
#include "snapshot/interpreted.h"
#include "snapshot/live/image.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PAGES 65536
#define GO_STACK_END 8	  /* in a g */
#define GO_M_SEARCHED 512 /* bytes of an m, which hold all its pointers to a g */

static const char *page_at(struct sw_heap_pages *heap, sw_addr address)
{
	uint32_t number;
	char *page;

	if (sw_interner_find(&heap->addresses, &address, sizeof(address), &number))
		return heap->pages.items[number];
	if (!heap->process || heap->pages.count == MAX_PAGES)
		return NULL;
	sw_intern(&heap->addresses, &address, sizeof(address));
	page = sw_malloc(SW_SMALLEST_PAGE);
	if (sw_live_read(heap->process, address, page, SW_SMALLEST_PAGE) != SW_SMALLEST_PAGE) {
		free(page);
		page = NULL;
	}
	*SW_PUSH(heap->pages) = page; /* NOLINT(bugprone-sizeof-expression): they are pointers */
	return page;
}

static sw_bool read_memory(struct sw_memory *memory, sw_addr address, void *bytes, unsigned size)
{
	for (unsigned done = 0, more; done < size; done += more) {
		const unsigned skip = (unsigned)((address + done) % SW_SMALLEST_PAGE);
		const char *page = page_at((struct sw_heap_pages *)memory, address + done - skip);

		if (!page)
			return false;
		more = size - done < SW_SMALLEST_PAGE - skip ? size - done
							     : SW_SMALLEST_PAGE - skip;
		memcpy((char *)bytes + done, page + skip, more);
	}
	return true;
}

static void look_for_interpreter(struct sw_heap_pages *heap, const struct sw_live_process *process,
				 const struct sw_live_mapping *mapping)
{
	char *path = sw_live_file(process, mapping, NULL);
	Elf *elf = path ? sw_map_elf(path) : NULL;
	struct sw_code_file file = { 0 };
	GElf_Phdr segment;

	file.bytes = elf_rawfile(elf, &file.size);
	sw_code_file_find_interpreter(&file);
	for (int i = 0; file.python.runtime && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		heap->python = file.python;
		heap->bias =
			mapping->start - mapping->file_offset + segment.p_offset - segment.p_vaddr;
		break;
	}
	elf_end(elf);
	free(path);
}

void sw_heap_pages_init(struct sw_heap_pages *heap, pid_t pid)
{
	struct sw_live_process process;

	*heap = (struct sw_heap_pages){ .memory.read = read_memory };
	elf_version(EV_CURRENT);
	sw_live_process_init(&process, pid);
	for (size_t i = 0; !heap->python.runtime && i < process.mappings.count; i++)
		if (process.mappings.items[i].inode && (process.mappings.items[i].flags & PF_X))
			look_for_interpreter(heap, &process, &process.mappings.items[i]);
	sw_live_process_deinit(&process);
}

void sw_heap_pages_deinit(struct sw_heap_pages *heap)
{
	for (size_t i = 0; i < heap->pages.count; i++)
		free(heap->pages.items[i]);
	free(heap->pages.items);
	sw_interner_deinit(&heap->addresses);
}

static sw_addr word_at(struct sw_heap_pages *heap, sw_addr address)
{
	sw_addr word;

	return read_memory(&heap->memory, address, &word, sizeof(word)) ? word : 0;
}

/* On x86_64, Go keeps the running g just below the thread pointer. An m starts with its first g. */
static void copy_goroutines(struct sw_heap_pages *heap, sw_addr thread_pointer)
{
	const sw_addr running = word_at(heap, thread_pointer - sizeof(sw_addr));
	const sw_addr m = running ? word_at(heap, running + SW_GO_G_M) : 0;

	if (!m || word_at(heap, word_at(heap, m) + SW_GO_G_M) != m)
		return;
	for (sw_addr offset = 0; offset < GO_M_SEARCHED; offset += sizeof(sw_addr)) {
		const sw_addr g = word_at(heap, m + offset);
		const sw_addr sp = g && word_at(heap, g + SW_GO_G_M) == m
					   ? word_at(heap, g + SW_GO_G_SCHED_SP)
					   : 0;
		const sw_addr end = sp ? word_at(heap, g + GO_STACK_END) : 0;

		for (sw_addr page = (sp - sizeof(sp)) & -(sw_addr)SW_SMALLEST_PAGE;
		     page < end && page_at(heap, page);)
			page += SW_SMALLEST_PAGE;
	}
}

void sw_copy_heap_pages(struct sw_heap_pages *heap, const struct sw_live_process *process,
			const sw_addr *thread_pointers, size_t count)
{
	struct sw_interpreted_frames frames = sw_allocate_interpreted_frames();
	char text[SW_TEXT_ROOM];

	heap->process = process;
	if (heap->python.runtime)
		sw_python_read_all(&heap->memory, &heap->python, heap->bias, &frames, text);
	for (size_t i = 0; i < count; i++)
		if (thread_pointers[i])
			copy_goroutines(heap, thread_pointers[i]);
	heap->process = NULL;
	free(frames.items);
}
