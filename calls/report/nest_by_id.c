/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Each event names its physical stack. Debug information adds the inlined calls to that. */
#include "calls/report/nest.h"

#include "calls/format.h"

/* Lists a stack, outermost first. Returns where the innermost physical frame is. */
static size_t expand(struct sw_threads *threads, const struct sw_stack_node *leaf)
{
	struct sw_open_calls *stack = &threads->scratch;
	const struct sw_stack_node *node;
	struct sw_open_call *call;
	size_t count = leaf->is_cut;

	for (node = leaf; node; node = node->stack.caller)
		count += node->place->count;
	stack->count = 0;
	call = SW_EXTEND(*stack, count) + count;
	for (node = leaf; node; node = node->stack.caller) {
		const struct sw_place_frame *frames = node->place->frames;
		const struct sw_stack *caller = node->stack.caller;
		uint64_t site = caller ? caller->frame : 0;

		for (unsigned i = node->place->count; --i;)
			*--call = (struct sw_open_call){ .function = frames[i].function,
							 .site = frames[i - 1].line,
							 .is_inlined = true };
		*--call = (struct sw_open_call){ .function = frames->function,
						 .site = site,
						 .interrupts = site & SW_CALLS_EXACT_PC };
	}
	if (leaf->is_cut)
		*--call = (struct sw_open_call){ .function = sw_names_note(threads->names,
									   "[unknown callers]") };
	return count - leaf->place->count;
}

/* Makes the event's own function the innermost of the listed stack. */
static void end_with(struct sw_open_calls *stack, size_t physical, const struct sw_event *event,
		     const struct sw_stack_node *leaf, const struct sw_function *function)
{
	struct sw_open_call *holder = &stack->items[physical];

	/* The exit hook was a tail call, so the function has already left the stack. */
	if ((leaf->stack.frame & SW_CALLS_ADDRESS_MASK) == event->call_site) {
		*SW_PUSH(*stack) = (struct sw_open_call){ .function = function,
							  .site = leaf->stack.frame,
							  .interrupts = leaf->stack.frame &
									SW_CALLS_EXACT_PC };
		return;
	}
	for (size_t i = stack->count; i-- > physical;)
		if (sw_is_same_function(stack->items[i].function, function)) {
			stack->count = i + 1;
			return;
		}
	/* In a stripped file, `addr` at least gives each function a single name. */
	if (!holder->function->is_named && stack->count == physical + 1)
		holder->function = function;
	else if (function->is_named || !leaf->place->has_lines)
		*SW_PUSH(*stack) = (struct sw_open_call){ .function = function,
							  .is_inlined = true,
							  .is_assumed = true };
}

static bool is_same_call(const struct sw_open_call *open, const struct sw_open_call *found)
{
	if (open->is_inlined != found->is_inlined)
		return false;
	if (open->is_assumed || found->is_assumed)
		return sw_is_same_function(open->function, found->function) ||
		       sw_is_same_function(found->function, open->function);
	return open->site == found->site &&
	       (open->function->name == found->function->name ||
		(!open->function->is_named && !found->function->is_named));
}

/* Can an open call still be active, though the stack goes on to `next` without it? */
static bool may_be_hidden(const struct sw_open_call *open, const struct sw_open_call *next)
{
	/* Around inlined code, an interrupted instruction may belong to either function. */
	if (next->interrupts)
		return open->is_inlined;
	return open->is_assumed && !is_same_call(open, next);
}

/* In a stripped file, only the event's `addr` shows that an inlined call has begun. */
static void find_nameless_inlining(struct sw_open_calls *stack, const struct sw_open_call *open,
				   const struct sw_function *function)
{
	struct sw_open_call *last = &stack->items[stack->count - 1];

	if (!open->is_entered || open->function->is_named || open->function == function ||
	    last->function != function || !is_same_call(open, last))
		return;
	*SW_PUSH(*stack) = (struct sw_open_call){ .function = function,
						  .is_inlined = true,
						  .is_assumed = true };
}

void sw_nest_by_id(struct sw_threads *threads, struct sw_stacks *stacks,
		   const struct sw_event *event)
{
	const struct sw_stack_node *leaf = sw_stacks_find(stacks, event->id);
	const struct sw_function *function = sw_stacks_function(stacks, event, leaf);
	struct sw_traced_thread *thread = sw_thread_of(threads, event);
	struct sw_open_calls *stack = &threads->scratch;
	bool is_entry = event->kind == SW_EVENT_ENTRY;
	size_t kept = 0, next = 0;

	if (!leaf) {
		sw_note_stray(threads, thread, event, function);
		return;
	}
	end_with(stack, expand(threads, leaf), event, leaf, function);
	for (; kept < thread->calls.count && next < stack->count; kept++) {
		const struct sw_open_call *open = &thread->calls.items[kept];

		if (next + 1 == stack->count && !thread->missed_events)
			find_nameless_inlining(stack, open, function);
		if (!(is_entry && next + 1 == stack->count) &&
		    is_same_call(open, &stack->items[next]))
			next++;
		else if (!may_be_hidden(open, &stack->items[next]))
			break;
	}
	sw_abandon_calls(threads, thread, kept, kept ? SW_ENDING_NON_LOCAL : SW_ENDING_SWITCH);
	for (; next + is_entry < stack->count; next++)
		sw_open_call(threads, thread, stack->items[next], event->time);
	if (is_entry)
		sw_enter_call(threads, thread, stack->items[next], event);
	else
		sw_exit_call(threads, thread, event);
}
