/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What the glue of each CPU says about the kernel's own code and stacks. Except for sw_cpu_init,
 * these run in a probe: they take no lock, and read only in ways that cannot fault.
 */
#ifndef SW_CPU_KERNEL_H
#define SW_CPU_KERNEL_H

#include "../walker.h"

/* Looks up symbols, after sw_unexported_init. May sleep. */
static int sw_cpu_init(void);

/*
 * The rule for any kernel address: from our table or the kernel's own data, or that of an
 * exception frame or of the end of a stack. It is SW_RULE_NONE if nothing is certain.
 */
static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule);

/* Finds the stack around an address, among those that this CPU has besides the task's. */
static bool sw_find_interrupt_stack(unsigned long address, struct sw_range *stack);

/* A walk's first frame: the caller's own, a sleeping task's, or the one that a probe returns to. */
static __always_inline void sw_load_own_frame(struct sw_walk *walk);
static bool sw_load_task_frame(struct sw_walk *walk, const struct task_struct *task);
static void sw_load_return_registers(struct sw_walk *walk, const struct pt_regs *regs);

/* In a copy of kernel code, puts back the instructions that breakpoints have replaced. */
static void sw_undo_kprobes(unsigned long address, void *bytes, unsigned size);

/* False during a context switch, while the page tables are another task's. */
static bool sw_user_memory_is_current(void);

/* True if an NMI came while entry code was saving or restoring the user's registers. */
static bool sw_user_registers_in_transit(const struct pt_regs *interrupted);

#endif
