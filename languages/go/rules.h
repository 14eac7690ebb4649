/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Unwind rules for Go's functions. The size of the frame gives nearly all of them. The rest are for
 * the runtime's functions that start a stack, stand in for a signal, or move to the system stack.
 *
 * On x86_64, r14 holds the running `g`. From there the runtime's own fields lead to the goroutine
 * that the thread works for, and to the sp at which that has stopped: g.m, m.curg and g.sched.sp.
 * On other CPUs a stack ends at such a switch, and says so.
 */
#ifndef SW_LANGUAGES_GO_RULES_H
#define SW_LANGUAGES_GO_RULES_H

#include "../../runtime/unwind/cpu/cpu.h"
#include "pclntab.h"

/* In bytes. Only the offset of m.curg changes between releases. */
enum { SW_GO_G_M = 48, SW_GO_G_SCHED_SP = 56 };

struct sw_go_rules {
	const struct sw_cpu *cpu;
	sw_s32 curg_offset; /* 0 if it is not known */
	/* The rows of a function come in order. The last is SW_RULE_NONE. */
	void (*add_row)(struct sw_go_rules *rules, sw_addr start, const struct sw_rule *rule);
};

/* For every function, before any rules are made. `code` is the function's. */
void sw_go_study_function(struct sw_go_rules *rules, const struct sw_go_function *function,
			  struct sw_cursor code);

void sw_go_add_rules(struct sw_go_rules *rules, const struct sw_go_table *table,
		     const struct sw_go_function *function, struct sw_cursor code);

#endif
