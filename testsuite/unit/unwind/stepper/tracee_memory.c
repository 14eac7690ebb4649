/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "tracee.h"

#include <elf.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "translator/translate.h"

#define MAX_MAPPINGS 1024
#define CACHED_PAGES 1021
#define STACK_ROOM (8 << 20)

struct tracee tracee;

static struct mapping mappings[MAX_MAPPINGS];
static unsigned mapping_count;

/* A page is good until the next stop, or if it is read-only until the mappings are read again. */
static struct page {
	sw_addr address;
	unsigned long stop, layout;
	sw_u8 bytes[PAGE_SIZE];
} pages[CACHED_PAGES];
static unsigned long stops = 1, layouts = 1;

void tracee_forget_memory(void)
{
	stops++;
}

static bool read_uncached(sw_addr address, void *bytes, size_t size)
{
	struct iovec local = { bytes, size }, remote = { (void *)(tracee.base + address), size };

	return process_vm_readv(tracee.pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static const struct page *find_page(sw_addr address)
{
	struct page *page = &pages[address / PAGE_SIZE % CACHED_PAGES];
	const struct mapping *mapping;

	if (page->address == address && (page->stop == stops || page->layout == layouts))
		return page;
	mapping = tracee_mapping(address);
	if (!mapping || !read_uncached(address, page->bytes, PAGE_SIZE))
		return NULL;
	page->address = address;
	page->stop = stops;
	page->layout = mapping->writable ? 0 : layouts;
	return page;
}

bool tracee_read(sw_addr address, void *bytes, unsigned size)
{
	for (unsigned done = 0, piece; done < size; done += piece) {
		unsigned offset = (unsigned)((address + done) % PAGE_SIZE);
		const struct page *page = find_page(address + done - offset);

		if (!page)
			return false;
		piece = size - done < PAGE_SIZE - offset ? size - done
							 : (unsigned)PAGE_SIZE - offset;
		memcpy((char *)bytes + done, page->bytes + offset, piece);
	}
	return true;
}

sw_addr tracee_word(sw_addr address)
{
	sw_addr word = 0;

	if (!tracee_read(address, &word, tracee.cpu->word_size))
		errx(1, "cannot read %#llx", address);
	return word;
}

const struct mapping *tracee_mapping(sw_addr address)
{
	unsigned low = 0, high = mapping_count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (sw_range_has(mappings[middle].range, address, 1))
			return &mappings[middle];
		if (address < mappings[middle].range.start)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

static void translate(struct object *object, struct sw_range range)
{
	const struct sw_translate_options options = { .symbols = true, .find_debug_file = true };
	static struct sw_translation result;

	if (*object->path == '/') {
		sw_translate(object->path, -1, &options, &result);
	} else {
		void *image = malloc(range.size);

		if (!image || !read_uncached(range.start, image, range.size))
			err(1, "%s", object->path);
		sw_translate_image(object->path, image, range.size, &options, &result);
		free(image);
	}
	if (!result.bytes || sw_table_init(&object->table, result.bytes, result.size))
		errx(1, "no table: %s", result.error);
}

static struct object *find_object(const char *path, struct sw_range range)
{
	struct object *object;

	for (unsigned i = 0; i < tracee.object_count; i++)
		if (!strcmp(tracee.objects[i].path, path))
			return &tracee.objects[i];
	if (tracee.object_count == MAX_OBJECTS)
		errx(1, "too many objects");
	object = &tracee.objects[tracee.object_count++];
	object->path = strdup(path);
	object->name = basename(object->path);
	translate(object, range);
	return object;
}

/* The emulator maps code without the right to execute it, beside its own. */
static bool is_emulated_code(const struct mapping *mapping, const char *path)
{
	Elf32_Ehdr header = { 0 };
	FILE *file = path ? fopen(path, "r") : NULL;

	if (file) {
		if (fread(&header, sizeof(header), 1, file) != 1)
			header.e_machine = EM_NONE;
		fclose(file);
	}
	/* Its signal trampolines have a page of their own. */
	return !mapping->writable && (path ? header.e_machine == tracee.cpu->elf_machine
					   : mapping->range.size == PAGE_SIZE);
}

static void parse_mapping(const char *line, struct mapping *mapping)
{
	const char *path = strpbrk(line, "/[");
	char *rest;

	*mapping = (struct mapping){ .range.start = strtoull(line, &rest, 16) };
	mapping->range.size = strtoull(rest + 1, &rest, 16) - mapping->range.start;
	mapping->writable = rest[2] == 'w';
	mapping->executable = rest[3] == 'x';
	mapping->file_offset = strtoull(rest + 6, NULL, 16);
	mapping->range.start -= tracee.base;
	if (tracee.is_emulated)
		mapping->executable = rest[1] == 'r' && is_emulated_code(mapping, path);
	if (!path)
		return;
	if (!strcmp(path, "[stack]")) { /* it grows without a system call */
		mapping->range.start -= STACK_ROOM;
		mapping->range.size += STACK_ROOM;
	} else if (mapping->executable && (*path == '/' || !strcmp(path, "[vdso]"))) {
		struct object *object = find_object(path, mapping->range);

		mapping->span = sw_table_code_span(&object->table, mapping->file_offset,
						   mapping->range.size);
		mapping->object = mapping->span ? object : NULL;
	}
}

void tracee_read_maps(void)
{
	static char *text;
	static size_t room;
	char path[64], *rest;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", tracee.pid);
	maps = fopen(path, "r");
	if (!maps || getdelim(&text, &room, 0, maps) < 0)
		err(1, "%s", path);
	fclose(maps);
	mapping_count = 0;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (mapping_count == MAX_MAPPINGS)
			errx(1, "too many mappings");
		parse_mapping(line, &mappings[mapping_count]);
		mapping_count += mappings[mapping_count].range.start <= tracee.cpu->address_mask;
	}
	layouts++;
	tracee_forget_rules();
}

sw_addr tracee_entry_point(void)
{
	sw_addr word = tracee.cpu->word_size;
	sw_addr next = tracee_sp() + (tracee_word(tracee_sp()) + 2) * word; /* past argv */

	while (tracee_word(next))
		next += word;
	for (next += word; tracee_word(next) != AT_ENTRY;)
		next += 2 * word;
	return tracee_word(next + word);
}

/* The two processes take turns, which is quickest on one CPU. */
void tracee_stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((unsigned)sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}
