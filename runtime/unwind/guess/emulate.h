/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The emulator follows code where no rule describes it, on every CPU. It starts from the current
 * frame's registers and reads the real stack, but keeps its own stores to itself. It tracks only
 * what shapes a frame, so most values become unknown and it cannot tell which way a branch goes.
 * That does not matter: a function's frame is the same on every path to an instruction. So it takes
 * one path at a time, and each branch goes the other way than it last did. Internal to the core.
 */
#ifndef SW_UNWIND_GUESS_EMULATE_H
#define SW_UNWIND_GUESS_EMULATE_H

#include "../walk_state.h"

/* Why a path has paused. Unless it has returned, the registers are those before that place. */
enum sw_event {
	SW_EVENT_NONE,	   /* it goes on */
	SW_EVENT_RETURNED, /* through a link register */
	SW_EVENT_CALL,
	SW_EVENT_SIGRETURN, /* walk->frame.rule is that of the signal frame */
	SW_EVENT_STUB,
	SW_EVENT_COMPUTED_JUMP,
	SW_EVENT_DEAD_END
};

/* Forgets the code, the goal, and which paths have been taken. */
SW_API void sw_emulator_init(struct sw_walk *walk);

/* Starts a path from walk->anchor.registers. It differs from the last, if there is a choice. */
SW_API void sw_emulator_begin(struct sw_walk *walk, struct sw_registers *registers);

/* Decodes into the emulator's `instruction`, and returns that. */
SW_API const struct sw_instruction *sw_emulator_decode(struct sw_walk *walk, sw_addr pc);

/* Carries out the instruction that was decoded last, which is the one at registers->pc. */
SW_API enum sw_event sw_emulator_execute(struct sw_walk *walk, struct sw_registers *registers);

/* Runs to the next event. Each instruction takes one from *steps; at 0 it is a dead end. */
SW_API enum sw_event sw_emulate(struct sw_walk *walk, struct sw_registers *registers,
				unsigned *steps);

/* Goes on after a call, as if it had returned. */
SW_API void sw_emulator_pass_call(struct sw_walk *walk, struct sw_registers *registers);

/* After a tail call: makes the registers the caller's. False if the link is unknown. */
SW_API sw_bool sw_emulator_return(struct sw_walk *walk, struct sw_registers *registers);

/* Reads the stack as the path has left it. *slot becomes the address if the word is really there,
 * else 0. */
SW_API sw_bool sw_emulate_word_load(struct sw_walk *walk, sw_addr address, sw_addr *value,
				    sw_addr *slot);

/* As sw_step, in place and with the stack as the path has left it. Sets link_slot. */
SW_API sw_bool sw_emulator_step(struct sw_walk *walk, const struct sw_rule *rule,
				struct sw_registers *registers);

/* Takes `amount` from the work that this walk's guesses may still do. */
SW_INLINE sw_bool sw_spend(struct sw_walk *walk, unsigned amount)
{
	if (walk->scratch.work + amount > SW_MAX_GUESS_WORK)
		return 0;
	walk->scratch.work += amount;
	return 1;
}

/* Unlike a rule, a guess never leaves the stack that it started on. */
SW_INLINE sw_bool sw_peek_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	return sw_range_has(walk->stack, address, walk->given.cpu->word_size) &&
	       walk->given.ops->read_stack(walk, address, value);
}

#endif
