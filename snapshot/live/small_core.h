/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A small core is a core file of a running process with only what a walk needs: each thread's
 * registers, the stacks, generated code, and the first page of each file. It is held in memory.
 * However large the heap is, the process need only stand still for a moment.
 */
#ifndef SW_SNAPSHOT_LIVE_SMALL_CORE_H
#define SW_SNAPSHOT_LIVE_SMALL_CORE_H

#include "snapshot/live/heap.h"
#include "snapshot/live/process.h"
#include "snapshot/live/task.h"
#include "snapshot/live/threads.h"
#include "snapshot/process.h"

struct sw_small_core {
	int fd;
	struct sw_live_process process;
	struct sw_held_threads threads;
	struct sw_heap_pages heap;
	SW_VECTOR(struct sw_task) tasks; /* as they were just before the stop */
	struct sw_core_process dumped; /* ready to print. A missing thread is among its problems. */
	char *links; /* a temporary folder with the files that are not at their paths, or null */
};

/* Returns null, or a problem to free. Either way the process runs again, and deinit must follow. */
char *sw_small_core_take(struct sw_small_core *core, pid_t pid);
void sw_small_core_deinit(struct sw_small_core *core);

#endif
