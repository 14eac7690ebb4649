/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for i386 kernel code: from our table, else by the kernel's frame pointers. */

#include "../../kernel/code.h"
#include "../../kernel/stacks.h"
#include "../../kernel/unexported.h"
#include "../../walker.h"
#include "../kernel.h"
#include "../registers.h"

#include "stacks.c"
#include "frame_pointer.c"

/* Entry code points fp at the pt_regs that it has saved, but clears this bit. */
#define SW_ENCODED_FP_BIT 0x80000000U

static void sw_pt_regs_rule(struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = SW_EBP;
	rule->cfa.offset = (s32)SW_ENCODED_FP_BIT;
	rule->return_address = sw_at_cfa(0, offsetof(struct pt_regs, ip));
	for (unsigned number = 0; number < SW_EIP; number++)
		rule->saves[rule->save_count++] =
			sw_at_cfa(number, sw_pt_regs_slots[number] * sizeof(long));
}

static enum sw_method sw_rule_on_one_stack(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	bool returns = sw_is_current_return_site(walk, site);

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_thunk_rule(walk, site, rule))
		return SW_METHOD_CALL;
	/* The frame that ftrace makes up for a function that has none yet is not in its CFI. */
	if (sw_kernel_table_rule(site, rule) &&
	    !(returns && rule->cfa.base == SW_ESP && rule->cfa.offset == sizeof(long)))
		return SW_METHOD_TABLE;
	if (returns && walk->frame.sp == sw_outermost_registers(walk))
		sw_rule_init(rule, SW_RULE_END);
	else if (returns && walk->frame.fp && !(walk->frame.fp & SW_ENCODED_FP_BIT))
		sw_pt_regs_rule(rule);
	else if (site != walk->frame.pc || !sw_range_has(sw_kernel.entry_text, site, 1))
		sw_frame_pointer_rule(walk, site, rule);
	return SW_METHOD_FRAME_RECORD;
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	enum sw_method method = sw_rule_on_one_stack(walk, site, rule);

	/* C code that switches to an interrupt stack keeps its fp, so sp may have to go down. */
	if (rule->kind == SW_RULE_FRAME && rule->cfa.base == SW_EBP &&
	    walk->frame.fp < walk->frame.sp && !sw_rule_save(rule, SW_ESP))
		rule->saves[rule->save_count++] =
			(struct sw_location){ .kind = SW_LOCATION_CFA_PLUS, .target = SW_ESP };
	return method;
}

static int sw_cpu_init(void)
{
	sw_frame_pointer_init();
	return sw_x86_init() ? 0 : -ENOENT;
}
