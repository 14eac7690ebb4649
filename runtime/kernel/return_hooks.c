/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "return_hooks.h"

#include "../compat/return_hooks.h"
#include "../cpu/registers.h"
#include "../switches.h"
#include "../peek.h"
#include "unexported.h"

#define SW_MAX_RETURN_HOOKS 4096

static bool sw_is_kernel_trampoline(unsigned long pc)
{
	return pc && (pc == sw_kernel.kretprobe_trampoline.start ||
		      pc == sw_kernel.graph_trampoline.start);
}

/*
 * arm32's key is a register that need not differ between frames. So there, each frame takes the
 * record after those of the hooked frames that the walk has met below it.
 */
static unsigned sw_records_to_pass(struct sw_walker *walker, const struct sw_return *to)
{
#ifdef CONFIG_ARM
	unsigned rank = 0;

	while (rank < walker->kernel.hooked_count && walker->kernel.hooked_sps[rank] != to->sp)
		rank++;
	if (rank < ARRAY_SIZE(walker->kernel.hooked_sps))
		walker->kernel.hooked_sps[rank] = to->sp;
	return rank;
#else
	return 0;
#endif
}

static void sw_note_returning_frame(struct sw_walker *walker)
{
#ifdef CONFIG_ARM
	walker->kernel.hooked_sps[walker->kernel.hooked_count++] =
		walker->walk.anchor.registers.values[SW_ARM_SP];
#endif
}

static bool sw_search_kretprobes(struct sw_walker *walker, const struct sw_return *to,
				 unsigned long *pc)
{
#ifdef CONFIG_KRETPROBES
	unsigned rank = sw_records_to_pass(walker, to), passed = 0;
	const struct task_struct *task = walker->kernel.task;
	struct sw_kretprobe_record record = { .next = sw_first_kretprobe_link(task) };

	if (sw_is_off(SW_SWITCH_KRETPROBES))
		return false;
	for (unsigned i = 0; record.next && i < SW_MAX_RETURN_HOOKS; i++) {
		if (!sw_read_kretprobe_record(task, record.next, &record))
			return false;
		if (record.task != task || sw_is_kernel_trampoline(record.return_address) ||
		    passed++ < rank)
			continue;
		if (sw_is_kretprobe_key(record.key, to)) {
			*pc = record.return_address;
			walker->kernel.hooked_count = max(walker->kernel.hooked_count, rank + 1);
			return true;
		}
		if (IS_ENABLED(CONFIG_ARM))
			return false;
	}
#endif
	return false;
}

/* It is an array of records or, in later kernels, of words that hold records and other data. */
static bool sw_search_graph_stack(const struct task_struct *task, sw_addr wanted, unsigned long *pc)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	const int record_size = sizeof(struct ftrace_ret_stack) / sizeof(*task->ret_stack);
	typeof(current->ret_stack) stack;
	int top;

	if (!SW_PEEK(&stack, task->ret_stack) || !stack || !SW_READ(&top, task->curr_ret_stack))
		return false;
	for (int i = min(top, SW_MAX_RETURN_HOOKS) - (record_size > 1 ? record_size : 0); i >= 0;
	     i--) {
		const struct ftrace_ret_stack *record = (const void *)&stack[i];
		unsigned long key;

		if (!SW_PEEK(&key, record->SW_GRAPH_KEY) || !SW_READ(pc, record->ret))
			return false;
		if (key != wanted)
			continue;
		if (!sw_is_kernel_trampoline(*pc))
			return true;
		i -= record_size - 1;
	}
#endif
	return false;
}

static sw_bool sw_kernel_unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc)
{
	struct sw_walker *walker = sw_walker_of(walk);
	unsigned long real;

	if (likely(!sw_is_kernel_trampoline(*pc)))
		return true;
	if (!sw_search_graph_stack(walker->kernel.task, sw_graph_key(to), &real) &&
	    !sw_search_kretprobes(walker, to, &real))
		return false;
	*pc = sw_strip_signature(real, SW_SIGNATURE_MASK);
	return true;
}
