/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stacks.h"

#include "caches.h"
#include "cpu/registers.h"
#include "kernel/walk.h"
#include "switches.h"
#include "user/walk.h"
#include "warnings.h"

/* What a walk and the formatting of its frames may need of the kernel's stack. */
#define SW_STACK_NEEDED 2816

static __always_inline bool sw_walker_reset(struct sw_walker *walker, enum sw_side side)
{
	walker->frames = (struct sw_frames){ .pcs = walker->pcs, .marks = walker->marks };
	walker->walk.given.cache = &this_cpu_read(sw_caches)->rules;
	walker->walk.given.may_guess = false;
	walker->side = side;
	walker->string_full = false;
	walker->warned = false;
	walker->lost_a_mapping = false;
	walker->gap_reason = SW_STOP_NO_DATA;
	if (sw_is_off(side == SW_USER ? SW_SWITCH_USER_STACKS : SW_SWITCH_KERNEL_STACKS))
		sw_walker_refuse(walker, SW_STOP_SWITCHED_OFF);
	else if (unlikely(current_stack_pointer - (unsigned long)current->stack < SW_STACK_NEEDED))
		sw_walker_refuse(walker, SW_STOP_LOW_STACK);
	else
		return true;
	return false;
}

void sw_begin_user_walk(struct sw_walker *walker, const struct sw_probe *probe)
{
	pagefault_disable();
	if (sw_walker_reset(walker, SW_USER))
		sw_user_start(probe, walker);
	pagefault_enable();
}

void sw_begin_kernel_walk(struct sw_walker *walker, const struct sw_probe *probe)
{
	pagefault_disable();
	if (sw_walker_reset(walker, SW_KERNEL))
		sw_kernel_start(probe, walker);
	pagefault_enable();
}

void sw_walk_task(struct sw_walker *walker, struct task_struct *task)
{
	pagefault_disable();
	if (sw_walker_reset(walker, SW_KERNEL))
		sw_kernel_walk_task(walker, task);
	pagefault_enable();
}

static noinline void sw_walk_on(struct sw_walker *walker, unsigned count, bool may_guess)
{
	pagefault_disable();
	walker->walk.given.may_guess = may_guess;
	if (!walker->walk.stop) {
		if (walker->side == SW_USER)
			sw_user_run_cached(&walker->walk, &walker->frames, count);
		else
			sw_kernel_run_cached(&walker->walk, &walker->frames, count);
	}
	if (walker->walk.stop != SW_STOP_COMPLETE && walker->frames.count < count)
		sw_walk_frames(&walker->walk, &walker->frames, count);
	pagefault_enable();
	if (likely(!walker->walk.gap_site || walker->warned))
		return;
	walker->warned = true;
	if (walker->side == SW_USER)
		sw_warn_of_user_gap(walker);
	else
		sw_warn_of_kernel_gap(walker);
}

static __always_inline void sw_take_frames(struct sw_walker *walker, unsigned count, bool may_guess)
{
	if (walker->frames.count < count && walker->walk.stop != SW_STOP_COMPLETE)
		sw_walk_on(walker, count, may_guess);
}

static enum sw_stop sw_stack_status(const struct sw_walker *walker)
{
	enum sw_stop status = sw_walk_status(&walker->walk);

	if (walker->frames.count > MAXBACKTRACE &&
	    !(walker->marks[MAXBACKTRACE - 1] & SW_MARK_INEXACT))
		return SW_STOP_DEPTH;
	if (unlikely(walker->lost_a_mapping) && status != SW_STOP_COMPLETE)
		return SW_STOP_MAPPINGS_CHANGING;
	return status == SW_STOP_NO_DATA ? walker->gap_reason : status;
}

const char *sw_whole_status(struct sw_walker *walker)
{
	sw_take_stack(walker, false);
	return sw_stop_text(walker->string_full ? SW_STOP_STRING_FULL : sw_stack_status(walker));
}

long sw_whole_depth(struct sw_walker *walker)
{
	sw_take_stack(walker, false);
	return sw_stack_status(walker) == SW_STOP_COMPLETE ? (long)sw_frame_count(walker) : -1;
}

unsigned long sw_frame_pc(struct sw_walker *walker, unsigned depth)
{
	if (depth >= MAXBACKTRACE)
		return 0;
	sw_take_frames(walker, depth + 1, SW_UNMARKED_GUESSES);
	if (depth >= walker->frames.count ||
	    (!SW_UNMARKED_GUESSES && (walker->marks[depth] & SW_MARK_INEXACT)))
		return 0;
	return walker->pcs[depth];
}

/* Registers that are not known become 0. */
static void sw_store_registers(const struct sw_cpu *cpu, const struct sw_registers *registers,
			       struct pt_regs *regs)
{
	for (unsigned number = 0; number < cpu->register_count; number++) {
		unsigned long *slot = sw_register_slot(cpu, regs, number);

		if (slot)
			*slot = sw_register_known(registers, number) ? registers->values[number]
								     : 0;
	}
	instruction_pointer_set(regs, registers->pc);
}

unsigned long sw_frame_registers(struct sw_walker *walker, unsigned depth, struct pt_regs *regs)
{
	const struct sw_registers *registers;

	if (!sw_frame_pc(walker, depth))
		return 0;
	pagefault_disable();
	registers = sw_walk_registers(&walker->walk);
	pagefault_enable();
	if (!registers)
		return 0;
	sw_store_registers(walker->walk.given.cpu, registers, regs);
	return registers->pc;
}
