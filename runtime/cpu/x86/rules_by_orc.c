/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for x86_64 kernel code: from our table, else from the ORC that the kernel has loaded. */
#include <linux/kprobes.h>

#include "../../compat/orc.h"
#include "../../switches.h"
#include "../../kernel/code.h"
#include "../../kernel/module_identity.h"
#include "../../kernel/unexported.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../kernel.h"

#include "stacks.c"
#include "frame_pointer.c"

SW_UNEXPORTED(struct kprobe *, get_kprobe, void *address);

static struct sw_range sw_orc_ips;
static const u8 *sw_orc_entries;
static unsigned long sw_ftrace_caller, sw_ftrace_regs_caller;

static enum sw_method sw_live_orc_rule(const int *ips, const void *entries, unsigned count,
				       unsigned long site, struct sw_rule *rule)
{
	unsigned low = 0, high = entries && !sw_is_off(SW_SWITCH_ORC) ? count : 0;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if ((unsigned long)&ips[middle] + ips[middle] <= site)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		sw_orc_rule(&sw_live_orc_layout, entries + (size_t)(low - 1) * SW_ORC_ENTRY_SIZE,
			    rule);
	return SW_METHOD_ORC;
}

static enum sw_method sw_core_text_rule(unsigned long site, struct sw_rule *rule)
{
	enum sw_method method = SW_METHOD_TABLE;

	if (!sw_kernel_table_rule(site, rule))
		method = sw_live_orc_rule(SW_POINTER(sw_orc_ips.start), sw_orc_entries,
					  sw_orc_ips.size / sizeof(int), site, rule);
	/* Older kernels' ORC calls this trampoline the end of the stack, which it is not. */
	if (rule->kind == SW_RULE_END && sw_range_has(sw_kernel.graph_trampoline, site, 1))
		sw_rule_init(rule, SW_RULE_NONE);
	return method;
}

/* For the kernel's code and its modules'. Generated code gets no rule. */
static enum sw_method sw_compiled_code_rule(unsigned long site, struct sw_rule *rule)
{
	const struct module *module;

	if (sw_is_core_text(site))
		return sw_core_text_rule(site, rule);
	if (sw_kernel_table_rule(site, rule))
		return SW_METHOD_TABLE;
	module = sw_module_at(site);
	return module ? sw_live_orc_rule(module->arch.orc_unwind_ip, module->arch.orc_unwind,
					 module->arch.num_orcs, site, rule)
		      : SW_METHOD_TABLE;
}

/*
 * A kprobe runs the instruction that it has replaced from a slot, where a jump back follows it.
 * Gives the address that a pc in such a slot stands for, or 0.
 */
static noinline unsigned long sw_original_of_slot(const struct sw_cpu *cpu, unsigned long pc)
{
	const struct kprobe *probe;
	struct sw_instruction next;
	unsigned length;

	sw_decode_kernel(cpu, pc, &next);
	if (next.operation == SW_OP_JUMP && sw_is_direct(&next))
		return next.offset;
	length = next.length;
	sw_decode_kernel(cpu, pc + length, &next);
	if (next.operation != SW_OP_JUMP || !sw_is_direct(&next))
		return 0;
	probe = SW_CALL(get_kprobe)(SW_POINTER(next.offset - length));
	return probe && (unsigned long)probe->ainsn.insn == pc ? next.offset - length : 0;
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct ftrace_ops *ops;
	struct sw_range copy;

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_thunk_rule(walk, site, rule))
		return SW_METHOD_CALL;
	if (sw_is_core_text(site) || sw_module_at(site))
		return sw_compiled_code_rule(site, rule);
	/* An ftrace trampoline is a copy of one of two functions. */
	ops = sw_ftrace_trampoline(site, &copy);
	if (ops)
		return sw_core_text_rule(site - copy.start +
						 (ops->flags & FTRACE_OPS_FL_SAVE_REGS
							  ? sw_ftrace_regs_caller
							  : sw_ftrace_caller),
					 rule);
	if (SW_CALL(is_bpf_text_address)(site))
		return sw_frame_pointer_rule(walk, site, rule);
	return site == walk->frame.pc
		       ? sw_compiled_code_rule(sw_original_of_slot(walk->given.cpu, site), rule)
		       : SW_METHOD_TABLE;
}

/* Do we read entries as the kernel writes them, and does a function start as every one must? */
static bool sw_orc_is_understood(void)
{
	const struct orc_entry saved = { .sp_offset = 16,
					 .sp_reg = ORC_REG_BP,
					 .type = SW_ORC_TYPE_OF_PT_REGS };
	struct sw_rule rule;

	sw_orc_rule(&sw_live_orc_layout, (const u8 *)&saved, &rule);
	if (sizeof(saved) != SW_ORC_ENTRY_SIZE || rule.kind != SW_RULE_FRAME ||
	    rule.cfa.base != SW_RBP || rule.cfa.offset != saved.sp_offset ||
	    rule.return_address.offset != offsetof(struct pt_regs, ip))
		return false;
	sw_rule_init(&rule, SW_RULE_NONE);
	sw_live_orc_rule(SW_POINTER(sw_orc_ips.start), sw_orc_entries,
			 sw_orc_ips.size / sizeof(int), (unsigned long)schedule, &rule);
	return rule.kind == SW_RULE_FRAME && rule.cfa.base == SW_RSP &&
	       rule.cfa.offset == sizeof(long) && rule.return_address.offset == -(s32)sizeof(long);
}

static int sw_cpu_init(void)
{
	sw_orc_ips = sw_range_between("__start_orc_unwind_ip", "__stop_orc_unwind_ip");
	sw_orc_entries = (const u8 *)kallsyms_lookup_name("__start_orc_unwind");
	/* Without KALLSYMS_ALL. The linker puts the entries straight after their addresses. */
	if (!sw_orc_ips.size) {
		sw_orc_ips = sw_find_code_index(sizeof(int), 32);
		sw_orc_entries = SW_POINTER(sw_orc_ips.start + sw_orc_ips.size);
	}
	if (!sw_orc_is_understood())
		sw_switch_off(SW_SWITCH_ORC, "its ORC data is not where or as we expect it");
	sw_ftrace_caller = kallsyms_lookup_name("ftrace_caller");
	sw_ftrace_regs_caller = kallsyms_lookup_name("ftrace_regs_caller");
	SW_BIND(get_kprobe);
	sw_frame_pointer_init();
	return sw_x86_init() ? 0 : -ENOENT;
}
