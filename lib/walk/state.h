/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A backtrace is one walk of this process, from the cheapest means to the dearest:
 *   last_stack.h  copies the outer frames that the thread's last stack shares with this one
 *   hot_loop.h    takes cached steps on a stack that is known to be readable
 *   cached.h      takes any other cached step
 *   general.h     has the core check new addresses, and take frames that have no compact rule
 * This is the state that they share. It is small, since it lives on a signal handler's stack.
 */
#ifndef SW_LIB_WALK_STATE_H
#define SW_LIB_WALK_STATE_H

#include "lib/process/keys.h"
#include "lib/process/stacks.h"
#include "lib/walk/values.h"

/* Unloadable objects that one walk can return to without asking the loader again. */
#define SW_OBJECTS_MET 4

struct sw_backtrace {
	struct sw_cached_frame frame; /* the next to report */
	sw_u8 mark; /* if its pc is exact, frame.return_slot is where an mcontext_t has it */

	sw_u8 stop;
	sw_u8 descents;
	sw_u8 objects_met;
	bool is_detailed;      /* the output is struct stapwind_frame, not addresses */
	bool tells_stop;       /* the caller will see why the walk ended */
	bool stack_is_partial; /* `stack` is only the pages so far of one whose end is unknown */
	void *output;
	size_t count, max;

	struct sw_last_stack *last; /* or null */
	size_t match;		    /* its frame that the walk expects to come to */

	struct sw_range stack; /* may be read directly */
	struct sw_keys keys;   /* of the last frame looked up */
	struct sw_keys objects[SW_OBJECTS_MET];
};

/* Where a walk starts: `context`, or if that is null `caller`. */
struct sw_origin {
	const struct sw_caller *caller;
	const ucontext_t *context;
};

struct sw_outcome {
	int count;
	enum sw_stop stop;
};

SW_INLINE void sw_backtrace_report(struct sw_backtrace *backtrace, sw_addr pc, unsigned mark)
{
	if (backtrace->is_detailed)
		((struct stapwind_frame *)backtrace->output)[backtrace->count++] =
			sw_public_frame(pc, mark);
	else
		((void **)backtrace->output)[backtrace->count++] = sw_code_pointer(pc);
}

/* Moves backtrace->stack to the known stack at an address. A partial one stays if there is none. */
SW_INLINE void sw_backtrace_find_stack(struct sw_backtrace *backtrace, sw_addr address)
{
	const struct sw_range stack = sw_find_stack(address, false);

	if (stack.size || !backtrace->stack_is_partial) {
		backtrace->stack = stack;
		backtrace->stack_is_partial = false;
	}
}

SW_INLINE bool sw_backtrace_is_full(const struct sw_backtrace *backtrace)
{
	return backtrace->count == backtrace->max;
}

#endif
