/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A running process, as /proc shows it: its mappings, its memory, and the files behind them. The
 * path in a mapping may no longer lead to its file, which can have been deleted or replaced, or lie
 * in another mount namespace. /proc has other ways to it.
 */
#ifndef SW_SNAPSHOT_LIVE_PROCESS_H
#define SW_SNAPSHOT_LIVE_PROCESS_H

#include "objfile/jit_names.h"
#include "util/memory.h"

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct sw_live_mapping {
	uint64_t start, end, file_offset, inode;
	uint32_t flags; /* PF_R and the like */
	char *path;	/* "" for anonymous memory */
};

/* It has no mappings and no memory if we lack the right to inspect it. */
struct sw_live_process {
	pid_t id; /* of any of its threads */
	int memory;
	char *root; /* its root folder, or null if that is ours */
	SW_VECTOR(struct sw_live_mapping) mappings;
};

void sw_live_process_init(struct sw_live_process *process, pid_t id);
void sw_live_process_deinit(struct sw_live_process *process);

/* Opens /proc/ID/NAME for reading. -1 with errno set on failure. */
int sw_open_in_proc(pid_t id, const char *name);

/* A number in /proc/ID/status, or 0. Of several on the line, it is the last. */
long sw_process_status(pid_t id, const char *field);

/* Of its program: all zeroes if that cannot be read. Up to e_entry, both classes have the same. */
Elf32_Ehdr sw_program_header(pid_t id);

/* Returns how many bytes it could read. */
size_t sw_live_read(const struct sw_live_process *process, uint64_t address, void *bytes,
		    size_t size);

/* Null if there is none. */
const struct sw_live_mapping *sw_live_mapping_at(const struct sw_live_process *process,
						 uint64_t address);

/*
 * A path, to free, that leads to a mapping's ELF file; or null. Without a build-id the file is
 * known by its inode. The mapping need only have a path.
 */
char *sw_live_file(const struct sw_live_process *process, const struct sw_live_mapping *mapping,
		   const char *build_id);

/*
 * Replaces `jit` with the names in its perf map. `own_id` is its id in its own pid namespace, and
 * not above 0 if it has ended.
 */
void sw_read_live_perf_map(struct sw_jit_names *jit, const struct sw_live_process *process,
			   long own_id);

/* Adds the names in the jitdump files that it has mapped. */
void sw_read_live_jitdumps(struct sw_jit_names *jit, const struct sw_live_process *process);

#endif
