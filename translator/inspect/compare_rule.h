/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Compares a rule with libdw's frame for the same address. Both are carried out, ours by the real
 * step, on made-up registers and memory in which no two values are alike.
 */
#ifndef SW_TRANSLATOR_INSPECT_COMPARE_RULE_H
#define SW_TRANSLATOR_INSPECT_COMPARE_RULE_H

#include "runtime/unwind/cpu/cpu.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

struct sw_comparison {
	const char *difference; /* null, or the name of the first thing that differs */
	bool loses_register;	/* libdw can recover one that the rule gives up */
	bool depends_on_pc;	/* so the next byte needs a comparison of its own */
};

/* For a rule of kind SW_RULE_FRAME or SW_RULE_END. */
struct sw_comparison sw_compare_frame(const struct sw_cpu *cpu, const struct sw_rule *rule,
				      Dwarf_Frame *frame, sw_addr pc);

#endif
