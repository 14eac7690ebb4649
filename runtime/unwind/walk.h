/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A walk goes up a stack from a set of registers, and reports one frame after another. It allocates
 * nothing, takes no lock and touches memory only through the caller's `sw_walk_ops`, so it may run
 * wherever those may. It can be paused at any depth and resumed.
 *
 * Fill in walk->given and walk->anchor.registers, call sw_walk_start, and then sw_walk_frames.
 */
#ifndef SW_WALK_H
#define SW_WALK_H

#include "walk_state.h"

/* Appends frames until there are `limit`, or walk->stop says why there are no more. */
SW_API void sw_walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit);

/* All that is known of the registers in the frame reported last. Null if the stack has changed. */
SW_API const struct sw_registers *sw_walk_registers(struct sw_walk *walk);

/* SW_STOP_COMPLETE only if the stack is whole and exact; else what first went wrong. */
SW_INLINE enum sw_stop sw_walk_status(const struct sw_walk *walk)
{
	if (walk->guess_cause)
		return walk->guess_cause;
	return walk->stop ? walk->stop : SW_STOP_DEPTH;
}

/* Makes the frame in walk->anchor.registers the current one. */
SW_INLINE void sw_enter_anchor(struct sw_walk *walk, sw_addr return_slot, unsigned mark)
{
	walk->frame.pc = walk->anchor.registers.pc;
	walk->frame.sp = walk->anchor.registers.values[walk->given.cpu->sp];
	walk->frame.fp = sw_frame_pointer(walk->given.cpu, &walk->anchor.registers);
	walk->frame.return_slot = return_slot;
	walk->frame.mark = walk->anchor.mark = (sw_u8)mark;
	walk->frame.progress = SW_FRAME_NEW;
	walk->anchor.lag = 0;
}

/*
 * Starts from the registers in the anchor, which must include sp. If their pc is a return address,
 * `return_slot` is where it was stored, or anything but 0. If execution stands there, it is 0.
 */
SW_INLINE void sw_walk_start(struct sw_walk *walk, sw_addr return_slot)
{
	walk->stop = walk->guess_cause = SW_STOP_NONE;
	walk->gap_site = 0;
	walk->stack.size = 0;
	walk->anchor.presumed = 0;
	walk->descents = 0;
	walk->hidden_run = 0;
	walk->run.end = 0;
	walk->scratch.work = 0;
	walk->scratch.hard_frame_count = 0;
	walk->frame.sp_is_bound = 0;
	if (return_slot)
		walk->anchor.registers.pc = sw_unsigned_pc(walk, walk->anchor.registers.pc);
	else
		sw_take_mode(walk->given.cpu, &walk->anchor.registers);
	sw_enter_anchor(walk, return_slot,
			SW_METHOD_REGISTERS | (return_slot ? 0 : SW_MARK_EXACT_PC));
}

#endif
