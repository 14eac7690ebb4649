/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "walk.h"

#include "../cpu/kernel.h"
#include "../cpu/registers.h"
#include "../peek.h"
#include "../script.h"
#include "code.h"
#include "modules.h"
#include "return_hooks.h"
#include "stacks.h"
#include "unexported.h"

/* The frames between a probe handler and the code that it probes. */
#define SW_MAX_OWN_FRAMES (sw_script.max_nesting + 64)

static noinline sw_bool sw_kernel_find_stack(struct sw_walk *walk, sw_addr address,
					     struct sw_range *stack)
{
	struct task_struct *task = sw_walker_of(walk)->kernel.task;

	*stack = sw_task_stack(task);
	return sw_range_has(*stack, address, 1) ||
	       (task == current && sw_find_interrupt_stack(address, stack));
}

/* Most walks never leave the current task's own stack. */
static __always_inline sw_bool sw_kernel_find_usual_stack(struct sw_walk *walk, sw_addr address,
							  struct sw_range *stack)
{
	*stack = (struct sw_range){ (unsigned long)current->stack, THREAD_SIZE };
	return likely(sw_walker_of(walk)->kernel.task == current &&
		      address - stack->start < THREAD_SIZE) ||
	       sw_kernel_find_stack(walk, address, stack);
}

static __always_inline sw_bool sw_kernel_read_word(void *unused, sw_addr base, sw_addr offset,
						   sw_addr *value)
{
	unsigned long word;

	if (!sw_read_kernel(&word, SW_POINTER(base + offset), sizeof(word)))
		return false;
	*value = word;
	return true;
}

static sw_bool sw_kernel_read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	return sw_kernel_read_word(walk, address, 0, value);
}

static sw_bool sw_kernel_read_bytes(struct sw_walk *walk, sw_addr address, void *bytes,
				    unsigned size)
{
	if (!sw_copy_kernel_code(address, bytes, size))
		return false;
	sw_undo_kprobes(address, bytes, size);
	return true;
}

static __always_inline void sw_kernel_hot_loop(struct sw_walk *walk, struct sw_frames *frames,
					       unsigned limit)
{
	struct sw_hot_loop loop = sw_hot_loop(walk, sw_compact_layout(sizeof(long), SW_LINKED_CPUS),
					      sw_kernel_read_word);

	loop.keys = SW_KERNEL_KEYS;
	loop.may_be_orc = IS_ENABLED(CONFIG_UNWINDER_ORC);
	sw_run_hot_loop(walk, frames, limit, &loop);
}

static void sw_kernel_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_run_cached(walk, frames, limit, sw_kernel_keys, sw_kernel_find_usual_stack,
		      sw_kernel_hot_loop);
}

static const struct sw_walk_ops sw_kernel_ops = {
	.find_stack = sw_kernel_find_stack,
	.read_stack = sw_kernel_read_stack,
	.read_bytes = sw_kernel_read_bytes,
	.find_code = sw_kernel_find_code,
	.find_rule = sw_kernel_find_rule,
	.unhook = sw_kernel_unhook,
	.run_cached = sw_kernel_run_cached,
};

static noinline void sw_kernel_renew(struct sw_walker *walker, unsigned generation)
{
	if (walker->walk.given.ops)
		memset(walker->walk.given.cache, 0, sizeof(struct sw_rule_cache));
	walker->walk.given.ops = &sw_kernel_ops;
	walker->walk.given.cpu = sw_native_cpu();
	walker->walk.given.signature_mask = SW_SIGNATURE_MASK;

	memset(walker->kernel.probed_sites, 0, sizeof(walker->kernel.probed_sites));
	walker->kernel.module_text.size = 0;
	walker->kernel.generation = generation;
}

static __always_inline void sw_kernel_prepare(struct sw_walker *walker, struct task_struct *task)
{
	unsigned generation = atomic_read(&sw_kernel_generation);

	walker->kernel.hooked_count = 0;
	walker->kernel.task = task;
	if (unlikely(walker->kernel.generation != generation || !walker->walk.given.ops))
		sw_kernel_renew(walker, generation);
}

/* A tracepoint with several probes calls them from an iterator, which is not the probed site. */
static bool sw_is_tracepoint_iterator(struct sw_walker *walker, unsigned long pc)
{
	unsigned long *known =
		&walker->kernel.probed_sites[hash_long(pc, ilog2(SW_REMEMBERED_SITES))];
	unsigned long size, offset;
	char *module;

	if (*known == pc)
		return false;
	if (SW_CALL(kallsyms_lookup)(pc - 1, &size, &offset, &module, walker->symbol) &&
	    str_has_prefix(walker->symbol, "__traceiter_"))
		return true;
	*known = pc;
	return false;
}

/* Walks from here, and drops the frames up to `site` or, if that is 0, the script's own. */
static noinline void sw_kernel_start_here(struct sw_walker *walker, unsigned long site)
{
	unsigned long pc;

	sw_load_own_frame(&walker->walk);
	sw_walk_start(&walker->walk, 0);
	for (unsigned dropped = 0; dropped < SW_MAX_OWN_FRAMES; dropped++) {
		walker->frames.count = 0;
		sw_walk_frames(&walker->walk, &walker->frames, 1);
		if (!walker->frames.count)
			break;
		pc = walker->pcs[0];
		if (site ? pc == site
			 : !within_module(pc, THIS_MODULE) &&
				    !sw_is_tracepoint_iterator(walker, pc))
			return;
	}
	sw_walker_refuse(walker, SW_STOP_NO_STACK);
}

static void sw_kernel_start(const struct sw_probe *probe, struct sw_walker *walker)
{
	struct pt_regs *regs = probe->kernel_registers;
	struct sw_walk *walk = &walker->walk;

	sw_kernel_prepare(walker, current);
	if (probe->is_in_user_mode) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
	} else if (!regs) {
		sw_kernel_start_here(walker, 0);
	} else if (probe->kind == SW_PROBE_PERF && sw_registers_are_made_up(regs)) {
		/* A software event makes up its registers, of which only the pc is right. */
		sw_kernel_start_here(walker, instruction_pointer(regs));
	} else if (probe->kind == SW_PROBE_RETURN) {
		sw_load_return_registers(walk, regs);
		sw_note_returning_frame(walker);
		sw_walk_start(walk,
			      walk->anchor.registers.values[walk->given.cpu->sp] - sizeof(long));
	} else {
		sw_load_registers(walk, regs);
		sw_walk_start(walk, 0);
	}
}

static __always_inline void sw_kernel_walk_caller(struct sw_walker *walker)
{
	sw_kernel_prepare(walker, current);
	sw_load_own_frame(&walker->walk);
	sw_walk_start(&walker->walk, 0);
	sw_walk_frames(&walker->walk, &walker->frames, MAXBACKTRACE + 1);
}

/* A number that changes whenever the task runs. False if it is running now, or is no task. */
static bool sw_task_rest_stamp(struct task_struct *task, unsigned long *stamp)
{
	unsigned long involuntary;
#ifdef CONFIG_SMP
	typeof(task->on_cpu) on_cpu;

	smp_rmb();
	if (!SW_PEEK(&on_cpu, task->on_cpu) || on_cpu)
		return false;
#endif
	smp_rmb();
	if (!SW_PEEK(stamp, task->nvcsw) || !SW_PEEK(&involuntary, task->nivcsw))
		return false;
	*stamp += involuntary;
	smp_rmb();
	return true;
}

static void sw_kernel_walk_task(struct sw_walker *walker, struct task_struct *task)
{
	struct sw_walk *walk = &walker->walk;
	unsigned long before, after;

	sw_kernel_prepare(walker, task);
	if (!sw_task_stack(task).size) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
		return;
	}
	if (!sw_task_rest_stamp(task, &before)) {
		sw_walker_refuse(walker, SW_STOP_TASK_RUNNING);
		return;
	}
	if (!sw_load_task_frame(walk, task)) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
		return;
	}
	/* A task that has never run resumes on the first instruction of a function. */
	sw_walk_start(walk,
		      walk->anchor.registers.pc == sw_kernel.thread_start
			      ? 0
			      : walk->anchor.registers.values[walk->given.cpu->sp] - sizeof(long));
	walk->given.may_guess = SW_GUESSES;
	sw_walk_frames(walk, &walker->frames, MAXBACKTRACE + 1);
	if (!sw_task_rest_stamp(task, &after) || after != before)
		sw_walker_refuse(walker, SW_STOP_TASK_RUNNING);
}
