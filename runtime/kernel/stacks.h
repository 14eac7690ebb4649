/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The bounds of a task's kernel stack, which the glue of every CPU needs to start a walk and to
 * recognise its end. Safe in any context, with any pointer for a task.
 */
#ifndef SW_KERNEL_STACKS_H
#define SW_KERNEL_STACKS_H

#include "../walker.h"

/* Makes the walk's first frame from the only three registers that are known. */
static void sw_load_frame(struct sw_walk *walk, sw_addr pc, sw_addr sp, sw_addr fp);

/* Empty if it has none, or is no task. */
static struct sw_range sw_task_stack(const struct task_struct *task);

static bool sw_is_on_task_stack(const struct task_struct *task, unsigned long address);

/* Where the walked task's first pt_regs are, which lie at the same height in every stack. */
static inline unsigned long sw_outermost_registers(struct sw_walk *walk);

#endif
