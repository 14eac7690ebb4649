/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for x86_64 kernel code: from our table, else from the ORC that the kernel has loaded. */
#include <asm/orc_types.h>

#include "../../kernel/code.h"
#include "../../kernel/module_identity.h"
#include "../../kernel/unexported.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../kernel.h"

#include "../../../formats/orc.h"
#include "stacks.c"
#include "frame_pointer.c"

#ifdef ORC_TYPE_END_OF_STACK
#define SW_LIVE_ORC SW_ORC_SINCE_6_4
#else
#define SW_LIVE_ORC SW_ORC_UNTIL_6_2
#endif

static struct sw_range sw_orc_ips;
static const u8 *sw_orc_entries;
static unsigned long sw_ftrace_caller, sw_ftrace_regs_caller;

static enum sw_method sw_live_orc_rule(const int *ips, const void *entries, unsigned count,
				       unsigned long site, struct sw_rule *rule)
{
	unsigned low = 0, high = entries ? count : 0;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if ((unsigned long)&ips[middle] + ips[middle] <= site)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		sw_orc_rule(SW_LIVE_ORC, entries + (size_t)(low - 1) * SW_ORC_ENTRY_SIZE, rule);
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

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct module *module;
	const struct ftrace_ops *ops;
	struct sw_range copy;

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_thunk_rule(walk, site, rule))
		return SW_METHOD_CALL;
	if (sw_is_core_text(site))
		return sw_core_text_rule(site, rule);
	if (sw_kernel_table_rule(site, rule))
		return SW_METHOD_TABLE;
	module = sw_module_at(site);
	if (module)
		return sw_live_orc_rule(module->arch.orc_unwind_ip, module->arch.orc_unwind,
					module->arch.num_orcs, site, rule);
	/* An ftrace trampoline is a copy of one of two functions. */
	ops = sw_ftrace_trampoline(site, &copy);
	if (ops)
		return sw_core_text_rule(site - copy.start +
						 (ops->flags & FTRACE_OPS_FL_SAVE_REGS
							  ? sw_ftrace_regs_caller
							  : sw_ftrace_caller),
					 rule);
	return SW_CALL(is_bpf_text_address)(site) ? sw_frame_pointer_rule(walk, site, rule)
						  : SW_METHOD_TABLE;
}

static int sw_cpu_init(void)
{
	BUILD_BUG_ON(sizeof(struct orc_entry) != SW_ORC_ENTRY_SIZE);
	sw_orc_ips = sw_range_between("__start_orc_unwind_ip", "__stop_orc_unwind_ip");
	sw_orc_entries = (const u8 *)kallsyms_lookup_name("__start_orc_unwind");
	sw_ftrace_caller = kallsyms_lookup_name("ftrace_caller");
	sw_ftrace_regs_caller = kallsyms_lookup_name("ftrace_regs_caller");
	sw_frame_pointer_init();
	return sw_x86_init() && sw_orc_ips.size && sw_orc_entries ? 0 : -ENOENT;
}
