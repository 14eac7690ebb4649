/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for x86 kernel code: from our table, else by the kernel's frame pointers. */

#include "../../kernel/code.h"
#include "../../kernel/stacks.h"
#include "../../kernel/unexported.h"
#include "../../walker.h"
#include "../kernel.h"
#include "../registers.h"

#include "stacks.c"
#include "frame_pointer.c"
#include "ftrace_entry.c"

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	bool returns = sw_is_current_return_site(walk, site);

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_thunk_rule(walk, site, rule))
		return SW_METHOD_CALL;
	if (site == walk->frame.pc && sw_ftrace_entry_rule(walk, rule))
		return SW_METHOD_FRAME_RECORD;
	/* The frame that ftrace makes up for a function that has none yet is not in its CFI. */
	if (sw_kernel_table_rule(site, rule) &&
	    !(returns && rule->cfa.base == walk->given.cpu->sp && rule->cfa.offset == sizeof(long)))
		return SW_METHOD_TABLE;
	if (returns && walk->frame.sp == sw_outermost_registers(walk))
		sw_rule_init(rule, SW_RULE_END);
	else if (returns && sw_is_marked_fp(walk->frame.fp))
		sw_pt_regs_rule(walk->given.cpu, rule);
	else if (site != walk->frame.pc || !sw_range_has(sw_kernel.entry_text, site, 1))
		sw_frame_pointer_rule(walk, site, rule);
	return SW_METHOD_FRAME_RECORD;
}

static int sw_cpu_init(void)
{
	sw_ftrace_entry_init();
	sw_frame_pointer_init();
	return sw_x86_init() ? 0 : -ENOENT;
}
