/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An arm64 task's registers and address space, as the kernel keeps them. */
#include "../../unwind/cpu/aarch64/descriptor.h"
#include "../arm/common.h"

/* The trampoline is known by its two instructions. */
#define SW_SIGRETURN_BACKSTEP 8
#define SW_SIGNATURE_MASK (~0ULL << vabits_actual)
#define sw_native_cpu sw_cpu_aarch64

static const struct sw_cpu *sw_user_cpu(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? sw_cpu_arm() : sw_cpu_aarch64();
}

static void sw_load_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	struct sw_registers *registers = &walk->anchor.registers;

	registers->pc = regs->pc;
	if (walk->given.cpu->word_size == sizeof(long)) {
		memcpy(registers->values, regs->regs, sizeof(regs->regs));
		registers->values[SW_AARCH64_SP] = regs->sp;
		registers->known = U32_MAX;
		return;
	}
	for (unsigned number = 0; number < SW_ARM_PC; number++)
		registers->values[number] = (u32)regs->regs[number];
	registers->known = (1U << SW_ARM_PC) - 1;
	sw_register_set(registers, SW_ARM_CPSR, (u32)regs->pstate);
}

static unsigned long *sw_register_slot(const struct sw_cpu *cpu, struct pt_regs *regs,
				       unsigned number)
{
	if (cpu->word_size != sizeof(long) && number >= SW_ARM_PC)
		return NULL;
	return (unsigned long *)(number == SW_AARCH64_SP ? &regs->sp : &regs->regs[number]);
}

static bool sw_registers_are_made_up(const struct pt_regs *regs)
{
	return !regs->regs[SW_X30];
}

static sw_addr sw_graph_key(const struct sw_return *to)
{
	return to->fp;
}

/*
 * The key is the caller's fp or, before Linux 5.16, its sp. A frame record gives only a lower bound
 * for that sp, and the caller's own record is an upper one. No other frame has a key of either kind
 * in between, so there is no need to know which kind this kernel uses.
 */
static bool sw_is_kretprobe_key(sw_addr key, const struct sw_return *to)
{
	const sw_addr top = ALIGN(to->sp, THREAD_SIZE);
	/* The first caller on an interrupt stack may have its record on the task's. */
	const sw_addr limit = top - to->fp <= THREAD_SIZE ? to->fp : top;

	return key == to->fp || (to->fp && key >= to->sp && key <= limit);
}
