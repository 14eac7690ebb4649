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

/* Entry code points fp at the pt_regs that it has saved, but flips one bit as a mark. */
#ifdef CONFIG_X86_64
#define SW_FP_TO_PT_REGS (-1)
#define sw_is_marked_fp(fp) ((fp)&1)
#else
#define SW_FP_TO_PT_REGS S32_MIN
#define sw_is_marked_fp(fp) ((fp) && !((fp) >> 31))
#endif

static void sw_pt_regs_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = SW_FP_TO_PT_REGS;
	rule->return_address = sw_at_cfa(0, offsetof(struct pt_regs, ip));
	for (unsigned number = 0; number < ARRAY_SIZE(sw_pt_regs_slots); number++)
		rule->saves[rule->save_count++] =
			sw_at_cfa(number, sw_pt_regs_slots[number] * sizeof(long));
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	bool returns = sw_is_current_return_site(walk, site);

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_thunk_rule(walk, site, rule))
		return SW_METHOD_CALL;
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
	sw_frame_pointer_init();
	return sw_x86_init() ? 0 : -ENOENT;
}
