/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The stacks and probes that the arm64 and arm32 kernels have in common. */
#include <linux/kprobes.h>

#include "../../kernel/call.h"
#include "../../walker.h"
#include "../kernel.h"

SW_UNEXPORTED(struct kprobe *, get_kprobe, void *address);

/* An interrupt stack is as large and as aligned as a task's. A walk can only start on it. */
static bool sw_find_interrupt_stack(unsigned long address, struct sw_range *stack)
{
	*stack = (struct sw_range){ current_stack_pointer & ~(THREAD_SIZE - 1UL), THREAD_SIZE };
	return sw_range_has(*stack, address, 1);
}

/* Nothing interrupts entry code. */
static bool sw_user_registers_in_transit(const struct pt_regs *interrupted)
{
	return false;
}

static void sw_undo_kprobes(unsigned long address, void *bytes, unsigned size)
{
	for (unsigned at = -address % sizeof(u32); at + sizeof(u32) <= size; at += sizeof(u32)) {
		const struct kprobe *probe = SW_CALL(get_kprobe)((void *)(address + at));

		if (probe)
			memcpy(bytes + at, &probe->opcode, sizeof(u32));
	}
}
