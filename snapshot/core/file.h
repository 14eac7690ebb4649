/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A core file is an ELF file that holds a process as it was at one moment. Its segments are the
 * memory that was dumped, and its notes give each thread's registers and the list of mapped files.
 * This reads those, and opens no other file. A truncated or damaged core gives whatever is still
 * there.
 */
#ifndef SW_SNAPSHOT_CORE_FILE_H
#define SW_SNAPSHOT_CORE_FILE_H

#include "languages/interpreter.h"
#include "runtime/unwind/walk.h"
#include "snapshot/core/block_cache.h"
#include "snapshot/core/layout.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/range_index.h"

#include <gelf.h>
#include <stdbool.h>

#define SW_PROCESS_NAME_SIZE 16
#define SW_CORE_PAGE_SIZE 4096 /* the smallest on any CPU */

struct sw_task;

struct sw_core_thread {
	uint32_t tid;
	struct sw_registers registers;
	sw_addr thread_pointer;	    /* or 0 */
	const struct sw_task *task; /* null unless the core is of a running process */
};

struct sw_core_segment {
	struct sw_range range;
	uint32_t flags;	 /* PF_X and the like */
	uint64_t offset; /* in the core */
	uint64_t held;	 /* how much of the range, from its start, the file has */
};

struct sw_core_mapping {
	struct sw_range range;
	uint64_t file_offset;
	const char *path;
	bool is_copy; /* the memory only lies where the file belongs, and may hold something else */
};

struct sw_core_file {
	struct sw_memory *more_memory; /* optional: for what the file lacks */
	Elf *elf;
	struct sw_block_cache *blocks;
	struct sw_interner strings;
	const struct sw_cpu *cpu;
	const struct sw_core_layout *layout;
	uint64_t size;
	uint64_t intended_size; /* more than `size` if the file was cut short */
	unsigned damaged_notes;
	const char *notes_fault; /* why libelf could not read them, or null */

	uint32_t pid;
	int signal; /* 0 if the core was taken from a live process */
	char name[SW_PROCESS_NAME_SIZE + 1];
	sw_addr entry;
	sw_addr vdso;
	sw_addr executable_name;
	sw_addr signature_mask; /* or 0 */
	bool lists_files;

	SW_VECTOR(struct sw_core_thread) threads; /* the one that took the signal is first */
	SW_VECTOR(struct sw_core_segment) segments;
	struct sw_range_index segment_index;
	SW_VECTOR(struct sw_core_mapping) mappings; /* by address; the vDSO is one */
	struct sw_range_index mapping_index;
};

/* Returns null, or what is wrong, to free. Either way the file must be closed. */
char *sw_core_file_open(struct sw_core_file *core, const char *path);
void sw_core_file_close(struct sw_core_file *core);

/* The path must outlive the core. Sort the mappings once all are added. */
struct sw_core_mapping *sw_core_add_mapping(struct sw_core_file *core, sw_addr start, sw_addr end,
					    uint64_t file_offset, const char *path);
void sw_core_sort_mappings(struct sw_core_file *core);

/* Null if there is none at that address. */
const struct sw_core_segment *sw_core_segment_at(const struct sw_core_file *core, sw_addr address);
const struct sw_core_mapping *sw_core_mapping_at(const struct sw_core_file *core, sw_addr address);

/* Copies memory, up to the end of what the file has of one segment. Returns how many bytes. */
size_t sw_core_read(const struct sw_core_file *core, sw_addr address, void *bytes, size_t size);

/* False, and 0, if the file lacks the word. */
bool sw_core_word(const struct sw_core_file *core, sw_addr address, sw_addr *value);

/* A path in memory, which lives as long as the core. Null if the file lacks it. */
const char *sw_core_path(struct sw_core_file *core, sw_addr address);

#endif
