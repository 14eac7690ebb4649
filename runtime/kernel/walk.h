/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Starts walks of kernel stacks, and gives the core its view of kernel memory. These need a running
 * probe. A walk that cannot start has no frames, and a stop that says why.
 */
#ifndef SW_KERNEL_WALK_H
#define SW_KERNEL_WALK_H

#include "../walker.h"

/* The walk's run_cached operation, for a direct call. */
static void sw_kernel_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit);

/* Starts at the probed instruction, even if the probe has no registers. */
static void sw_kernel_start(const struct sw_probe *probe, struct sw_walker *walker);

/* Takes the whole stack of the function that calls this, which is then the first frame. */
static __always_inline void sw_kernel_walk_caller(struct sw_walker *walker);

/* Takes the whole stack at once. Nothing keeps the task asleep, so it checks that it stayed so. */
static void sw_kernel_walk_task(struct sw_walker *walker, struct task_struct *task);

#endif
