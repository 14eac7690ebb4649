/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs the code of a CPU with a link register on paper, from the current frame's registers and
 * stack. A function's frame is the same on every path to an instruction, so any one path will do.
 * Internal to the core.
 */
#ifndef SW_UNWIND_GUESS_EMULATE_H
#define SW_UNWIND_GUESS_EMULATE_H

#include "../walk_state.h"

/* Where a path has come to. Unless it has returned, the registers are those before that place. */
enum sw_cue {
	SW_CUE_NONE, /* it goes on */
	SW_CUE_RETURNED,
	SW_CUE_CALL,
	SW_CUE_SIGRETURN, /* walk->frame.rule is that of the signal frame */
	SW_CUE_STUB,
	SW_CUE_COMPUTED_JUMP,
	SW_CUE_DEAD_END
};

/* Forgets the code, and which paths have been taken. */
SW_API void sw_emulator_init(struct sw_walk *walk);

/* Starts a path from walk->anchor.registers. It differs from the last, if there is a choice. */
SW_API void sw_emulator_begin(struct sw_walk *walk, struct sw_registers *registers);

/* Decodes into walk->scratch.emulator.effect, and returns that. */
SW_API const struct sw_effect *sw_emulator_decode(struct sw_walk *walk, sw_addr pc);

/* Carries out the instruction at registers->pc. */
SW_API enum sw_cue sw_emulate_one(struct sw_walk *walk, struct sw_registers *registers);

/* Goes on to the next cue. Each instruction takes one from *steps; at 0 the path is a dead end. */
SW_API enum sw_cue sw_emulate(struct sw_walk *walk, struct sw_registers *registers,
			      unsigned *steps);

/* After SW_CUE_CALL: goes on as if the call had returned. */
SW_API void sw_emulator_pass_call(struct sw_walk *walk, struct sw_registers *registers);

/* After a cue of a tail call: makes the registers the caller's. False if the link is unknown. */
SW_API sw_bool sw_emulator_return(struct sw_walk *walk, struct sw_registers *registers);

/* As sw_step, in place and with the stack as the path has left it. Sets link_slot. */
SW_API sw_bool sw_emulator_step(struct sw_walk *walk, const struct sw_rule *rule,
				struct sw_registers *registers);

#endif
