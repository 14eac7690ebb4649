/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A step yields whatever word the stack held, and on a damaged stack that is junk. So before a pc
 * is reported it is checked: a return address must lie in executable code, and follow a call or be
 * one that the kernel or makecontext pushes. The check also finds the rule for the next step.
 * Internal to the core.
 */
#ifndef SW_UNWIND_CHECK_FRAME_H
#define SW_UNWIND_CHECK_FRAME_H

#include "walk_state.h"

/*
 * Looks at walk->frame.pc, mark and return_slot. Returns SW_STOP_NONE if they are a frame, with the
 * real pc, its code and its rule (perhaps SW_RULE_NONE) in the walk; else why they are not.
 */
SW_API enum sw_stop sw_check_frame(struct sw_walk *walk);

/* Does a call of sigreturn start here? If so, walk->frame.rule becomes that of the signal frame. */
SW_API sw_bool sw_is_sigreturn(struct sw_walk *walk, sw_addr pc);

/* Fills in walk->frame.rule for a frame that came from the cache, or whose rule was overwritten. */
SW_API void sw_fetch_rule(struct sw_walk *walk);

/* The walk's `unhook`, if it has one. */
SW_INLINE sw_bool sw_unhook(struct sw_walk *walk, sw_addr slot, sw_addr sp, sw_addr fp, sw_addr *pc)
{
	sw_addr hooked = *pc;

	if (walk->given.ops->unhook &&
	    !walk->given.ops->unhook(walk, &(struct sw_return){ slot, sp, fp }, pc))
		return 0;
	if (*pc != hooked)
		*pc = sw_unsigned_pc(walk, *pc);
	return 1;
}

#endif
