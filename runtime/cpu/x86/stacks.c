/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The x86 kernel's stacks, and where a walk of one starts. */
#include <asm/stacktrace.h>
#include <asm/switch_to.h>

#include "../../kernel/call.h"
#include "../../kernel/stacks.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../kernel.h"
#include "../registers.h"

SW_UNEXPORTED(int, get_stack_info, unsigned long *sp, struct task_struct *task,
	      struct stack_info *info, unsigned long *visited);
SW_UNEXPORTED(bool, nmi_uaccess_okay, void);
SW_UNEXPORTED(unsigned long, recover_probed_instruction, u8 *bytes, unsigned long address);

static bool sw_x86_init(void)
{
	SW_BIND(recover_probed_instruction);
	return SW_BIND(get_stack_info) && SW_BIND(nmi_uaccess_okay);
}

static bool sw_find_interrupt_stack(unsigned long address, struct sw_range *stack)
{
	struct stack_info info;

	if (SW_CALL(get_stack_info)((unsigned long *)address, current, &info, NULL))
		return false;
	*stack = (struct sw_range){ (unsigned long)info.begin,
				    (unsigned long)info.end - (unsigned long)info.begin };
	return true;
}

static bool sw_user_memory_is_current(void)
{
	return SW_CALL(nmi_uaccess_okay)();
}

static bool sw_user_registers_in_transit(const struct pt_regs *interrupted)
{
	unsigned long sp = interrupted->sp, saved = (unsigned long)task_pt_regs(current);
	struct stack_info info;

	if (sp - (unsigned long)current->stack <= THREAD_SIZE)
		return sp > saved;
	return SW_CALL(get_stack_info)((unsigned long *)sp, current, &info, NULL) ||
	       info.type == STACK_TYPE_ENTRY;
}

static __always_inline void sw_load_own_frame(struct sw_walk *walk)
{
	unsigned long pc, sp, fp;

	asm volatile("1: mov $1b, %0; mov %%" _ASM_SP ", %1; mov %%" _ASM_BP ", %2"
		     : "=&a"(pc), "=&c"(sp), "=&d"(fp));
	sw_load_frame(walk, pc, sp, fp);
}

static bool sw_load_task_frame(struct sw_walk *walk, const struct task_struct *task)
{
	const struct inactive_task_frame *frame;
	unsigned long pc, fp;

	if (!SW_PEEK(&frame, task->thread.sp) || !sw_is_on_task_stack(task, (unsigned long)frame) ||
	    !SW_READ(&pc, frame->ret_addr) || !SW_READ(&fp, frame->bp))
		return false;
	sw_load_frame(walk, pc, (unsigned long)(frame + 1), fp);
	return true;
}

static void sw_load_return_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	sw_load_registers(walk, regs);
}

/* The fallback's callers tolerate a breakpoint, and cannot tell where instructions start. */
static void sw_undo_kprobes(unsigned long address, void *bytes, unsigned size)
{
}
