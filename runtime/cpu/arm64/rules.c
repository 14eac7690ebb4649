/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for arm64 kernel code: from our table, else by the kernel's frame records. */

#include "../../kernel/call.h"
#include "../../compat/symbols.h"
#include "../../kernel/code.h"
#include "../../kernel/stacks.h"
#include "../../kernel/unexported.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../kernel.h"
#include "../registers.h"

#include "../arm/common.c"

/* The stubs that save the registers when the kernel itself is interrupted. */
static struct sw_range sw_exception_stubs;

static bool sw_user_memory_is_current(void)
{
	/* With software PAN, the register is set only during an access to user memory. */
	u64 tables = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	if (system_uses_ttbr0_pan())
		tables = current_thread_info()->ttbr0;
#endif
	return (tables & ~SW_TTBR_FLAGS) == phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

static __always_inline void sw_load_own_frame(struct sw_walk *walk)
{
	unsigned long pc, sp, fp, lr;

	asm volatile("adr %0, .; mov %1, sp; mov %2, x29; mov %3, x30"
		     : "=&r"(pc), "=&r"(sp), "=&r"(fp), "=&r"(lr));
	sw_load_frame(walk, pc, sp, fp);
	sw_register_set(&walk->anchor.registers, SW_X30, lr);
}

static bool sw_load_task_frame(struct sw_walk *walk, const struct task_struct *task)
{
	const struct cpu_context *saved = &task->thread.cpu_context;
	unsigned long pc, sp, fp;

	if (!SW_PEEK(&pc, saved->pc) || !SW_READ(&sp, saved->sp) || !SW_READ(&fp, saved->fp) ||
	    !sw_is_on_task_stack(task, sp))
		return false;
	sw_load_frame(walk, sw_strip_signature(pc, SW_SIGNATURE_MASK), sp, fp);
	return true;
}

static void sw_load_return_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	sw_load_registers(walk, regs);
}

/* Entry code points fp at a frame record inside the pt_regs that it has saved. */
static void sw_pt_regs_rule(struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = SW_X29;
	rule->cfa.offset = -(s32)offsetof(struct pt_regs, stackframe);
	rule->return_address = sw_at_cfa(0, offsetof(struct pt_regs, pc));
	for (unsigned number = 0; number <= SW_AARCH64_SP; number++)
		rule->saves[rule->save_count++] = sw_at_cfa(number, number * sizeof(long));
}

static bool sw_is_outermost(struct sw_walk *walk, sw_addr site, bool returns)
{
	if (walk->frame.fp == sw_outermost_registers(walk) + offsetof(struct pt_regs, stackframe))
		return returns || sw_function_at(site).start == sw_kernel.thread_start;
	/* Before Linux 5.14, a new task has a null fp until it first leaves the kernel. */
	return !walk->frame.fp && !sw_range_has(sw_exception_stubs, site, 1) &&
	       ((returns && sw_range_has(sw_kernel.entry_text, site, 1)) ||
		sw_function_at(site).start == sw_kernel.thread_start);
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	bool returns = sw_is_current_return_site(walk, site);

	sw_rule_init(rule, SW_RULE_NONE);
	/* The frame that ftrace makes up for a function that has none yet is not in its CFI. */
	if (sw_kernel_table_rule(site, rule) &&
	    !(returns && rule->return_address.kind == SW_LOCATION_REGISTER_PLUS))
		return SW_METHOD_TABLE;
	if (sw_is_outermost(walk, site, returns))
		sw_rule_init(rule, SW_RULE_END);
	else if (returns && sw_range_has(sw_exception_stubs, site, 1))
		sw_pt_regs_rule(rule);
	else if (returns || !sw_is_return_trampoline(site))
		walk->given.cpu->frame_record_rule(walk->given.cpu, rule);
	return SW_METHOD_FRAME_RECORD;
}

static int sw_cpu_init(void)
{
	SW_BIND(get_kprobe);
	sw_exception_stubs =
		sw_range_between(sw_exception_stub_name(false), sw_exception_stub_name(true));
	return sw_exception_stubs.size ? 0 : -ENOENT;
}
