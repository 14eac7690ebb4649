/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/small_core.h"

#include "snapshot/live/core_writer.h"
#include "snapshot/live/image.h"
#include "objfile/locate.h"
#include "runtime/unwind/cpu/machines.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_NOTE 1024
#define MAX_GUARD (1U << 20)
#define BELOW_SP 4096U /* more than any red zone */
/* Of a stack in the heap, whose end nothing marks; and of one mapping of generated code. */
#define MAX_UNMARKED_STACK (8U << 20)
#define MAX_CODE (256U << 20)
/* Bits of an entry in pagemap. */
#define PAGE_IN_USE (3ULL << 62)   /* present or swapped */
#define PAGE_IS_GUARD (1ULL << 58) /* since Linux 6.15 */

struct copy {
	struct sw_small_core *core;
	pid_t pid;
	struct sw_core_writer file;
	uint64_t page_size;
	int pagemap;
	SW_VECTOR(uint64_t) stack_pointers;
	SW_VECTOR(sw_addr) thread_pointers;
};

static size_t read_in_proc(pid_t id, const char *name, void *bytes, size_t size)
{
	const int fd = sw_open_in_proc(id, name);
	const ssize_t count = fd < 0 ? 0 : read(fd, bytes, size);

	if (fd >= 0)
		close(fd);
	return count > 0 ? (size_t)count : 0;
}

/*
 * Of a thread that has not stopped, /proc tells these two. It will stop before it leaves the
 * kernel.
 */
static bool read_resting_registers(const struct copy *copy, struct sw_held_thread *thread,
				   char *registers)
{
	const struct sw_resting_place place = sw_resting_place_of(thread->id);
	const struct sw_core_layout *layout = copy->file.layout;
	const size_t word_size = copy->file.cpu->word_size;

	memcpy(registers + layout->pc_slot * word_size, &place.pc, word_size);
	memcpy(registers + layout->slots[copy->file.cpu->sp] * word_size, &place.sp, word_size);
	thread->lacks_registers = true;
	/* Nothing else tells ARM code from Thumb. */
	return place.pc && !sw_mode_mask(copy->file.cpu);
}

static void add_thread(struct copy *copy, struct sw_held_thread *thread)
{
	const pid_t id = thread->id;
	const struct sw_core_layout *layout = copy->file.layout;
	const size_t word_size = copy->file.cpu->word_size;
	_Alignas(8) char status[MAX_NOTE] = "";
	char *registers = status + layout->status.registers;
	struct iovec room = { registers, MAX_NOTE / 2 };
	uint64_t sp = 0, masks[2];

	if (ptrace(PTRACE_GETREGSET, id, NT_PRSTATUS, &room) &&
	    !read_resting_registers(copy, thread, registers))
		return;
	memcpy(status + layout->status.tid, &id, sizeof(id));
	memcpy(&sp, registers + layout->slots[copy->file.cpu->sp] * word_size, word_size);
	*SW_PUSH(copy->stack_pointers) = sp;
	sw_note_add(&copy->file, "CORE", NT_PRSTATUS, status, layout->status.size);
	if (layout->thread_pointer_slot)
		memcpy(SW_PUSH(copy->thread_pointers),
		       registers + layout->thread_pointer_slot * word_size, sizeof(sw_addr));
	room = (struct iovec){ masks, sizeof(*masks) };
	if (layout->elf_machine == EM_AARCH64 && !ptrace(PTRACE_GETREGSET, id, NT_ARM_TLS, &room))
		sw_note_add(&copy->file, "LINUX", NT_ARM_TLS, masks, sizeof(*masks));
	room = (struct iovec){ masks, sizeof(masks) };
	if (layout->elf_machine == EM_AARCH64 &&
	    !ptrace(PTRACE_GETREGSET, id, NT_ARM_PAC_MASK, &room))
		sw_note_add(&copy->file, "LINUX", NT_ARM_PAC_MASK, masks, sizeof(masks));
}

static void add_process(struct copy *copy, pid_t pid)
{
	const struct sw_core_layout *layout = copy->file.layout;
	char bytes[MAX_NOTE] = "", *name = bytes + layout->process.name;

	memcpy(bytes + layout->process.pid, &pid, sizeof(pid));
	read_in_proc(pid, "comm", name, 16);
	name[strcspn(name, "\n")] = 0;
	sw_note_add(&copy->file, "CORE", NT_PRPSINFO, bytes, layout->process.size);
	sw_note_add(&copy->file, "CORE", NT_AUXV, bytes,
		    read_in_proc(copy->core->process.id, "auxv", bytes, sizeof(bytes)));
}

/* A mapping is one segment, or two if its start is left out. */
static void add_segment(struct copy *copy, const struct sw_live_mapping *mapping, uint64_t start,
			uint64_t end, uint64_t wanted)
{
	GElf_Phdr segment = { .p_type = PT_LOAD,
			      .p_flags = mapping->flags,
			      .p_offset = copy->file.size,
			      .p_vaddr = start,
			      .p_memsz = end - start };
	char bytes[64 * 1024];

	wanted = wanted < segment.p_memsz ? wanted : segment.p_memsz;
	while (segment.p_filesz < wanted) {
		const uint64_t left = wanted - segment.p_filesz;
		const size_t size =
			sw_live_read(&copy->core->process, start + segment.p_filesz, bytes,
				     left < sizeof(bytes) ? (size_t)left : sizeof(bytes));

		if (!size)
			break;
		sw_core_append(&copy->file, bytes, size);
		segment.p_filesz += size;
	}
	if (end > start)
		*SW_PUSH(copy->file.segments) = segment;
}

/* A thread that runs on a signal stack or a coroutine's has frames on its own stack too. */
static bool looks_like_stack(const struct copy *copy, const struct sw_live_mapping *mapping)
{
	const struct sw_live_mapping *guard = mapping - 1;

	return !strcmp(mapping->path, "[stack]") ||
	       (!mapping->inode && mapping > copy->core->process.mappings.items && !guard->flags &&
		guard->end == mapping->start && guard->end - guard->start <= MAX_GUARD);
}

/* The first page that has one of `bits`, or if they are not wanted has none. Else `end`. */
static uint64_t find_page(const struct copy *copy, uint64_t start, uint64_t end, uint64_t bits,
			  bool are_wanted)
{
	uint64_t entries[512];

	while (start < end) {
		ssize_t size = pread64(copy->pagemap, entries, sizeof(entries),
				       (off64_t)(start / copy->page_size * sizeof(*entries)));

		if (size <= 0)
			return end;
		for (size_t i = 0; i < (size_t)size / sizeof(*entries) && start < end;
		     i++, start += copy->page_size)
			if (((entries[i] & bits) != 0) == are_wanted)
				return start;
	}
	return end;
}

static int by_value(const void *left, const void *right)
{
	return SW_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* False if it holds no stack. */
static bool add_stacks(struct copy *copy, const struct sw_live_mapping *mapping, bool is_guarded)
{
	uint64_t start = mapping->end, end = mapping->start;

	for (size_t i = 0; i < copy->stack_pointers.count; i++) {
		const uint64_t sp = copy->stack_pointers.items[i];

		if (sp < mapping->start || sp >= mapping->end)
			continue;
		if (start == mapping->end)
			start = sp - mapping->start > BELOW_SP ? sp - BELOW_SP : mapping->start;
		end = sp + MAX_UNMARKED_STACK;
	}
	if (is_guarded) {
		/* Without a thread in it, it may as well be a heap that has a guard page. */
		if (start == mapping->end) {
			start = find_page(copy, mapping->start, mapping->end, PAGE_IN_USE, true);
			start = mapping->end - start <= MAX_UNMARKED_STACK ? start : mapping->end;
		}
		end = mapping->end;
	}
	if (start == mapping->end)
		return false;
	add_segment(copy, mapping, mapping->start, start, 0);
	add_segment(copy, mapping, start, mapping->end, end - start);
	return true;
}

/*
 * Since glibc 2.42, a stack's guard is not a mapping of its own but a mark on its first pages, and
 * so several stacks can share a mapping. False if this one does not start with a guard.
 */
static bool add_marked_stacks(struct copy *copy, const struct sw_live_mapping *mapping)
{
	struct sw_live_mapping stack = *mapping;

	if (mapping->inode || find_page(copy, mapping->start, mapping->start + copy->page_size,
					PAGE_IS_GUARD, true) != mapping->start)
		return false;
	for (stack.end = mapping->start; stack.end < mapping->end;) {
		stack.start = find_page(copy, stack.end, mapping->end, PAGE_IS_GUARD, false);
		stack.end = find_page(copy, stack.start, mapping->end, PAGE_IS_GUARD, true);
		if (!add_stacks(copy, &stack, true))
			add_segment(copy, &stack, stack.start, stack.end, 0);
	}
	return true;
}

static void add_memory(struct copy *copy, const struct sw_live_mapping *mapping)
{
	uint64_t wanted = 0;

	if ((mapping->flags & PF_W) && (add_marked_stacks(copy, mapping) ||
					add_stacks(copy, mapping, looks_like_stack(copy, mapping))))
		return;
	/* No file has generated code, not even if it is in shared memory, which looks like one. */
	if ((mapping->flags & PF_X) && (!mapping->inode || access(mapping->path, F_OK)))
		wanted = MAX_CODE;
	else if (mapping->inode && !mapping->file_offset && strncmp(mapping->path, "/dev/", 5) != 0)
		wanted = copy->page_size;
	add_segment(copy, mapping, mapping->start, mapping->end, wanted);
}

/* The link has the file's name, since frames show that. Takes `target` over. */
static char *make_link(struct sw_small_core *core, const struct sw_live_mapping *mapping,
		       char *target)
{
	const char *temporary = getenv("TMPDIR");
	char *name = sw_path_without_deleted(basename(mapping->path)), *folder, *link = NULL;

	if (!core->links) {
		core->links = sw_asprintf("%s/stapwind-XXXXXX", temporary ? temporary : "/tmp");
		if (!mkdtemp(core->links))
			*core->links = 0;
	}
	folder = sw_asprintf("%s/%" PRIx64, core->links, mapping->start);
	if (*core->links && !mkdir(folder, 0700))
		link = sw_asprintf("%s/%s", folder, name);
	if (!link || symlink(target, link)) {
		free(link);
		link = sw_asprintf("%s", mapping->path);
	}
	free(folder);
	free(name);
	free(target);
	return link;
}

/* For the first mapping of a file: a path that leads to it, to free. Null if it is not ELF. */
static char *reachable_path(struct sw_small_core *core, const struct sw_live_mapping *mapping)
{
	char magic[SELFMAG] = "", *path;
	int fd;

	if (strncmp(mapping->path, "/dev/", 5) != 0 || !strncmp(mapping->path, "/dev/shm/", 9))
		sw_live_read(&core->process, mapping->start, magic, sizeof(magic));
	if (memcmp(magic, ELFMAG, SELFMAG) != 0)
		return NULL;
	path = sw_live_file(&core->process, mapping, NULL);
	if (path && !strcmp(path, mapping->path))
		return path;
	/* It stays open, so that the process may end meanwhile. */
	fd = path ? sw_open_regular_file(path) : sw_live_image(&core->process, mapping);
	free(path);
	return fd < 0 ? sw_asprintf("%s", mapping->path)
		      : make_link(core, mapping, sw_path_of_descriptor(fd));
}

static void add_files(struct copy *copy)
{
	const struct sw_live_process *process = &copy->core->process;
	const struct sw_live_mapping *first = NULL;
	const size_t start = sw_note_begin(&copy->file, "CORE", NT_FILE);
	SW_VECTOR(char) paths = { 0 };
	uint64_t count = 0;
	char *path = NULL;

	sw_note_word(&copy->file, count);
	sw_note_word(&copy->file, copy->page_size);
	for (size_t i = 0; i < process->mappings.count; i++) {
		const struct sw_live_mapping *mapping = &process->mappings.items[i];

		if (!mapping->inode)
			continue;
		if (!first || strcmp(first->path, mapping->path) != 0 ||
		    first->inode != mapping->inode) {
			free(path);
			path = mapping->file_offset ? NULL : reachable_path(copy->core, mapping);
			first = mapping;
		}
		if (!path)
			continue;
		sw_note_word(&copy->file, mapping->start);
		sw_note_word(&copy->file, mapping->end);
		sw_note_word(&copy->file, mapping->file_offset / copy->page_size);
		memcpy(SW_EXTEND(paths, strlen(path) + 1), path, strlen(path) + 1);
		count++;
	}
	memcpy(copy->file.notes.items + start, &count, copy->file.cpu->word_size);
	if (count)
		sw_note_bytes(&copy->file, paths.items, paths.count);
	sw_note_end(&copy->file, start);
	free(paths.items);
	free(path);
}

static char *copy_process(struct copy *copy)
{
	struct sw_small_core *core = copy->core;
	const Elf32_Ehdr header = sw_program_header(core->threads.items->id);

	/* If the first thread has ended, /proc shows the memory only under the others. */
	sw_live_process_init(&core->process, core->threads.items->id);
	sw_reclaim_moved_text(&core->process);
	copy->file.layout = sw_core_layout_for(header.e_machine, header.e_ident[EI_CLASS]);
	copy->file.cpu = sw_cpu_for_machine(header.e_machine);
	if (!copy->file.layout || !copy->file.cpu)
		return sw_asprintf("its program is unreadable, or for an unsupported CPU");
	for (size_t i = 0; i < core->threads.count; i++)
		add_thread(copy, &core->threads.items[i]);
	if (!copy->stack_pointers.count)
		return sw_asprintf("it waits in the kernel, and did not stop");
	SW_SORT(copy->stack_pointers, by_value);
	add_process(copy, copy->pid);
	copy->pagemap = sw_open_in_proc(core->process.id, "pagemap");
	for (size_t i = 0; i < core->process.mappings.count; i++)
		add_memory(copy, &core->process.mappings.items[i]);
	sw_copy_heap_pages(&core->heap, &core->process, copy->thread_pointers.items,
			   copy->thread_pointers.count);
	if (copy->pagemap >= 0)
		close(copy->pagemap);
	return NULL;
}

/* It has a thread of its own, as only a tracer's end lets go of a thread that has yet to stop. */
static void *copy_while_held(void *argument)
{
	struct copy *copy = argument;
	char *problem = sw_hold_threads(&copy->core->threads, copy->pid);

	if (!problem)
		problem = copy_process(copy);
	sw_release_threads(&copy->core->threads);
	return problem;
}

static char *write_core(struct sw_small_core *core, pid_t pid)
{
	struct copy copy = { .core = core,
			     .pid = pid,
			     .page_size = (uint64_t)getpagesize(),
			     .file = { .fd = core->fd, .size = sizeof(Elf64_Ehdr) } };
	void *problem = NULL;
	sigset_t all, mask;
	pthread_t tracer;

	/* If we were suspended now, the process would wait for us. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask);
	errno = pthread_create(&tracer, NULL, copy_while_held, &copy);
	if (errno)
		problem = sw_asprintf("%s", strerror(errno));
	else
		pthread_join(tracer, &problem);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (!problem) {
		add_files(&copy);
		sw_core_finish(&copy.file);
	}
	if (!problem && copy.file.error)
		problem = sw_asprintf("copying its stacks: %s", strerror(copy.file.error));
	free(copy.stack_pointers.items);
	free(copy.thread_pointers.items);
	free(copy.file.notes.items);
	free(copy.file.segments.items);
	return problem;
}

static void describe_thread(struct sw_small_core *core, const struct sw_held_thread *held,
			    struct sw_core_thread *thread)
{
	const unsigned sp = core->dumped.core.cpu->sp;
	struct sw_task *task = core->tasks.items;

	if (held->lacks_registers)
		thread->registers.known = 1U << sp;
	while (task < core->tasks.items + core->tasks.count && task->tid != held->id)
		task++;
	if (task == core->tasks.items + core->tasks.count)
		return;
	if (task->place.pc != thread->registers.pc ||
	    task->place.sp != thread->registers.values[sp])
		sw_task_drop_kernel_frames(task);
	thread->task = task;
}

/* The core has the threads in their order, but for those that it lacks. */
static void describe_threads(struct sw_small_core *core)
{
	struct sw_core_thread *thread = core->dumped.core.threads.items;
	const struct sw_core_thread *end = thread + core->dumped.core.threads.count;

	for (size_t i = 0; i < core->threads.count; i++) {
		const struct sw_held_thread *held = &core->threads.items[i];
		char *problem;

		if (thread < end && thread->tid == (uint32_t)held->id) {
			describe_thread(core, held, thread++);
			continue;
		}
		problem = sw_asprintf("thread %d is in the kernel, and did not stop", held->id);
		sw_intern_text(&core->dumped.problems, problem);
		free(problem);
	}
}

static char *open_core(struct sw_small_core *core)
{
	char *path = sw_path_of_descriptor(core->fd);
	char *problem = sw_core_file_open(&core->dumped.core, path);

	free(path);
	if (problem)
		return problem;
	core->dumped.core.more_memory = &core->heap.memory;
	core->dumped.live = &core->process;
	sw_core_process_init(&core->dumped);
	describe_threads(core);
	sw_read_live_perf_map(&core->dumped.jit, &core->process,
			      sw_process_status(core->process.id, "NStgid"));
	sw_read_live_jitdumps(&core->dumped.jit, &core->process);
	return NULL;
}

char *sw_small_core_take(struct sw_small_core *core, pid_t pid)
{
	struct sw_thread_ids ids;
	char *problem;

	*core = (struct sw_small_core){ .fd = memfd_create("core", MFD_CLOEXEC),
					.process.memory = -1 };
	if (core->fd < 0)
		return sw_asprintf("%s", strerror(errno));
	ids = sw_list_threads(pid);
	sw_heap_pages_init(&core->heap, ids.count ? ids.items[ids.count - 1] : pid);
	for (size_t i = 0; i < ids.count; i++)
		sw_task_init(SW_PUSH(core->tasks), ids.items[i]);
	free(ids.items);
	problem = write_core(core, pid);
	return problem ? problem : open_core(core);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

void sw_small_core_deinit(struct sw_small_core *core)
{
	sw_core_process_deinit(&core->dumped);
	sw_core_file_close(&core->dumped.core);
	for (size_t i = 0; i < core->tasks.count; i++)
		sw_task_deinit(&core->tasks.items[i]);
	free(core->tasks.items);
	if (core->links && *core->links)
		nftw(core->links, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
	free(core->links);
	free(core->threads.items);
	sw_heap_pages_deinit(&core->heap);
	sw_live_process_deinit(&core->process);
	if (core->fd >= 0)
		close(core->fd);
}
