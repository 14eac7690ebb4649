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

static struct sw_range sw_ftrace_entry_code;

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

/* ftrace makes up two frame records, and the inner one has a copy of the return address. */
static bool sw_is_made_up_record(unsigned long fp)
{
	enum { CALLER_FP, RETURN_ADDRESS, OUTER_RECORD, ORIGINAL = 4, WORDS = 7 };
	unsigned long words[WORDS];

	if (copy_from_kernel_nofault(words, SW_POINTER(fp), sizeof(words)) ||
	    words[CALLER_FP] != fp + OUTER_RECORD * sizeof(long))
		return false;
	for (unsigned i = ORIGINAL; i < WORDS; i++)
		if (words[i] == words[RETURN_ADDRESS])
			return true;
	return false;
}

/*
 * ftrace's entry code is called before a function has its frame. A step that returned there as to
 * any caller would miss that function's own caller, so where fp is of no help there is no rule.
 * False if the pc is in other code.
 */
static bool sw_ftrace_entry_rule(const struct sw_walk *walk, struct sw_rule *rule)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const unsigned long pc = walk->frame.pc, fp = walk->frame.fp;
	const struct sw_range near_sp = { walk->frame.sp, 2 * sizeof(struct pt_regs) };
	struct sw_range code = sw_ftrace_entry_code;

	if (!sw_range_has(code, pc, 1) && !sw_ftrace_trampoline(pc, &code))
		return false;
	if (pc == code.start) {
		cpu->entry_rule(cpu, rule);
		rule->flags |= SW_RULE_INTERRUPT;
	} else if (sw_is_marked_fp(fp) && sw_range_has(near_sp, fp + SW_FP_TO_PT_REGS, 1)) {
		sw_pt_regs_rule(cpu, rule);
	} else if (sw_range_has(near_sp, fp, 1) && sw_is_made_up_record(fp)) {
		cpu->frame_record_rule(cpu, rule);
	}
	return true;
}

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
	const unsigned long ftrace_caller = kallsyms_lookup_name("ftrace_caller");

	/* All of it lies between these two. */
	if (sw_kernel.graph_trampoline.start - ftrace_caller < PAGE_SIZE)
		sw_ftrace_entry_code =
			(struct sw_range){ ftrace_caller,
					   sw_kernel.graph_trampoline.start - ftrace_caller };
	sw_frame_pointer_init();
	return sw_x86_init() ? 0 : -ENOENT;
}
