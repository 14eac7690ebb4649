/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A dumped process, put together again from its core file and the files that it had mapped. This is
 * all that a walk needs: memory, code and unwind tables by address. A file is opened only when a
 * stack leads into it, and what cannot be found is noted as a problem.
 */
#ifndef SW_SNAPSHOT_PROCESS_H
#define SW_SNAPSHOT_PROCESS_H

#include "objfile/jit_names.h"
#include "snapshot/core/file.h"
#include "snapshot/interpreted.h"
#include "snapshot/live/process.h"
#include "snapshot/object.h"
#include "util/memory.h"

/* Start from all zeroes, with `core` open and the paths set. Files are opened when needed. */
struct sw_core_process {
	struct sw_core_file core;
	const char *executable;		    /* or null */
	const char *sysroot;		    /* or null */
	const struct sw_live_process *live; /* if the core is of one that still runs, or null */
	bool shows_only_native;		    /* and not the frames of an interpreted language */

	struct sw_interner problems; /* lines that say what is missing */
	struct sw_interner object_keys;
	SW_VECTOR(struct sw_core_object *) objects;
	struct sw_core_object **mapped_objects;	       /* for each mapping, once it is known */
	const struct sw_core_object *program;	       /* or null */
	const struct sw_core_mapping *program_mapping; /* one of its mappings, or null */
	struct sw_jit_names jit;
};

void sw_core_process_init(struct sw_core_process *process);
void sw_core_process_deinit(struct sw_core_process *process);

/* Null outside every ELF file. Else also gives the offset in that file. */
struct sw_core_object *sw_core_object_at(struct sw_core_process *process, sw_addr address,
					 uint64_t *file_offset);

/*
 * Appends a thread's frames, up to `limit`. `result` serves only to tell how the walk ended.
 * `interpreted` may be null; else the frames need room for their sps.
 */
void sw_core_walk_thread(struct sw_core_process *process, const struct sw_core_thread *thread,
			 struct sw_frames *frames, unsigned limit, struct sw_walk *result,
			 struct sw_interpreted_stack *interpreted);

#endif
