/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A small core is a core file of a running process with only what a walk needs: each thread's
 * registers, the stacks, generated code, and the first page of each file. It is held in memory.
 * However large the heap is, the process need only stand still for a moment.
 */
#ifndef SW_CLI_CATCH_SMALL_CORE_H
#define SW_CLI_CATCH_SMALL_CORE_H

#include "cli/catch/process.h"
#include "cli/catch/threads.h"

struct sw_small_core {
	int fd;
	struct sw_live_process process;
	struct sw_held_threads threads; /* those that did not stop are not in the file */
	char *links; /* a temporary folder with the files that are not at their paths, or null */
};

/* Returns null, or a problem to free. Either way the process runs again, and deinit must follow. */
char *sw_small_core_take(struct sw_small_core *core, pid_t pid);
void sw_small_core_deinit(struct sw_small_core *core);

#endif
