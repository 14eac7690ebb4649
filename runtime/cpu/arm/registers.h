/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An arm32 task's registers and address space, as the kernel keeps them. */
#include "common.h"

/* The trampolines have a rule that covers the instruction after them. */
#define SW_SIGRETURN_BACKSTEP 0
#define SW_SIGNATURE_MASK 0
#define sw_native_cpu sw_cpu_arm

static const struct sw_cpu *sw_user_cpu(struct pt_regs *regs)
{
	return sw_cpu_arm();
}

static void sw_load_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	for (unsigned number = 0; number <= SW_ARM_CPSR; number++)
		walk->anchor.registers.values[number] = regs->uregs[number];
	walk->anchor.registers.known = (2U << SW_ARM_CPSR) - 1;
	walk->anchor.registers.pc = regs->ARM_pc;
}

static unsigned long *sw_register_slot(const struct sw_cpu *cpu, struct pt_regs *regs,
				       unsigned number)
{
	return number < SW_ARM_PC ? &regs->uregs[number] : NULL;
}

static bool sw_registers_are_made_up(const struct pt_regs *regs)
{
	return !regs->ARM_lr;
}

static sw_addr sw_graph_key(const struct sw_return *to)
{
	return to->sp;
}

static bool sw_is_kretprobe_key(sw_addr key, const struct sw_return *to)
{
	return key == to->fp;
}
