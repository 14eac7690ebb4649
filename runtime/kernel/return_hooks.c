/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the return addresses that kretprobes and function_graph have replaced.
 *
 * Both record the address of the slot that they overwrote. When several hooks take one slot, in
 * any order, each later one saves an earlier one's trampoline: the one record of that slot that
 * holds no trampoline has the real address. Counting trampolines instead would go wrong in a
 * return handler, whose own record is still listed.
 */
#include <linux/rethook.h>

#define SW_MAX_RETURN_HOOKS 4096

static bool sw_is_kernel_trampoline(unsigned long pc)
{
	return pc &&
	       (pc == sw_kernel.rethook_trampoline.start || pc == sw_kernel.graph_trampoline.start);
}

static bool sw_search_rethooks(struct task_struct *task, unsigned long slot, sw_addr *pc)
{
#ifdef CONFIG_RETHOOK
	struct llist_node *next;

	if (!SW_PEEK(&next, task->rethooks.first))
		return false;
	for (unsigned i = 0; next && i < SW_MAX_RETURN_HOOKS; i++) {
		const struct rethook_node *node = container_of(next, struct rethook_node, llist);
		unsigned long frame;

		if (!SW_PEEK(&frame, node->frame) || !SW_READ(pc, node->ret_addr) ||
		    !SW_READ(&next, node->llist.next))
			return false;
		if (frame == slot && !sw_is_kernel_trampoline(*pc))
			return true;
	}
#endif
	return false;
}

static bool sw_search_graph_stack(struct task_struct *task, unsigned long slot, sw_addr *pc)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	const struct ftrace_ret_stack *stack;
	int top;

	if (!SW_PEEK(&stack, task->ret_stack) || !SW_READ(&top, task->curr_ret_stack))
		return false;
	for (int i = min(top, FTRACE_RETFUNC_DEPTH - 1); i >= 0; i--) {
		unsigned long recorded_slot;

		if (!SW_PEEK(&recorded_slot, stack[i].retp) || !SW_READ(pc, stack[i].ret))
			return false;
		if (recorded_slot == slot && !sw_is_kernel_trampoline(*pc))
			return true;
	}
#endif
	return false;
}

static sw_bool sw_kernel_unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc)
{
	struct task_struct *task = sw_walker_of(walk)->kernel.task;

	return !sw_is_kernel_trampoline(*pc) || sw_search_rethooks(task, to->slot, pc) ||
	       sw_search_graph_stack(task, to->slot, pc);
}
