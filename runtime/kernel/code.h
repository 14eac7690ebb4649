/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Tells which addresses are kernel code, and what our tables say of them. Any address may be asked
 * about, however wild. Needs preemption off.
 */
#ifndef SW_KERNEL_CODE_H
#define SW_KERNEL_CODE_H

#include "../walker.h"

/*
 * Kernel code has the upper half of the cache's keys: the low 48 bits of a 64-bit address are a key
 * as they stand. The cache is cleared when sw_kernel_generation says that code may have changed.
 */
#ifdef CONFIG_64BIT
#define SW_KERNEL_KEYS ((struct sw_keys){ { -(SW_KEY_LIMIT / 2), SW_KEY_LIMIT / 2 }, SW_KEY_LIMIT })
#else
#define SW_KERNEL_KEYS \
	((struct sw_keys){ { TASK_SIZE_MAX, SZ_4G - TASK_SIZE_MAX }, SW_KEY_LIMIT / 2 })
#endif

/* Is it the kernel's own code, and not a module's or generated? */
static inline bool sw_is_core_text(unsigned long address);

/* Is it in the trampoline of kretprobes or of function_graph? */
static bool sw_is_return_trampoline(unsigned long address);

/* The ftrace_ops whose trampoline holds an address, or null. */
static const struct ftrace_ops *sw_ftrace_trampoline(unsigned long address, struct sw_range *code);

/* False, with the rule unchanged or SW_RULE_NONE, if no table has one. */
static bool sw_kernel_table_rule(unsigned long address, struct sw_rule *rule);

/* Is this the site of the walk's current frame, and is that frame's pc a return address? */
static inline bool sw_is_current_return_site(const struct sw_walk *walk, sw_addr site);

/* In place of find_code, where a cache hit will prove that the address is code. */
static __always_inline sw_bool sw_kernel_keys(struct sw_walk *walk, sw_addr address,
					      struct sw_code *code);

/* The walk's find_code operation. */
static sw_bool sw_kernel_find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code);

/* False unless the address is in the kernel's image, a module or generated code. */
static bool sw_copy_kernel_code(unsigned long address, void *bytes, unsigned size);

#endif
