/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stacks.h"

#include "../peek.h"

static void sw_load_frame(struct sw_walk *walk, sw_addr pc, sw_addr sp, sw_addr fp)
{
	walk->anchor.registers.pc = pc;
	walk->anchor.registers.known = 0;
	sw_register_set(&walk->anchor.registers, walk->given.cpu->sp, sp);
	sw_register_set(&walk->anchor.registers, walk->given.cpu->fp, fp);
}

static struct sw_range sw_task_stack(const struct task_struct *task)
{
	void *stack;

	if (task == current)
		return (struct sw_range){ (unsigned long)current->stack, THREAD_SIZE };
	if (!SW_PEEK(&stack, task->stack) ||
	    !(is_vmalloc_addr(stack) || sw_is_kernel_memory(stack)))
		return (struct sw_range){};
	return (struct sw_range){ (unsigned long)stack, THREAD_SIZE };
}

static bool sw_is_on_task_stack(const struct task_struct *task, unsigned long address)
{
	return sw_range_has(sw_task_stack(task), address, sizeof(long));
}

static inline unsigned long sw_outermost_registers(struct sw_walk *walk)
{
	return sw_task_stack(sw_walker_of(walk)->kernel.task).start +
	       ((unsigned long)task_pt_regs(current) - (unsigned long)current->stack);
}
