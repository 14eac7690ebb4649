/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs code on paper: takes both sides of each branch, steps over calls, and keeps track of sp and
 * of the registers that it may be restored from. It is optimistic, so check what it predicts.
 * Internal to the core, and only for a CPU with a decoder.
 */
#ifndef SW_UNWIND_GUESS_TRACE_H
#define SW_UNWIND_GUESS_TRACE_H

#include "../walk_state.h"

#define SW_TRACE_FORKS 12  /* untried sides of branches that are remembered */
#define SW_TRACE_WINDOW 96 /* bytes of code read at once */

/* A path to take up later. Its stack addresses are relative to the trace's first sp. */
struct sw_fork {
	sw_addr pc;
	sw_s32 sp, fp;
};

struct sw_trace {
	struct sw_walk *walk;
	const struct sw_registers *first; /* null: only sp is known, and the stack is not read */
	struct sw_registers *registers;	  /* before `instruction` */
	struct sw_instruction instruction;
	sw_addr first_sp;
	sw_addr goal; /* if not 0, paths that are nearer to it go first */
	sw_addr window_start;
	sw_u16 window_size;
	sw_u16 steps_left;
	sw_u8 fork_count;
	struct sw_fork forks[SW_TRACE_FORKS];
	sw_u8 window[SW_TRACE_WINDOW];
};

/* Starts at registers->pc, with no goal. The trace overwrites `registers` and walk->frame.rule. */
SW_API void sw_trace_start(struct sw_trace *trace, struct sw_walk *walk,
			   const struct sw_registers *first, struct sw_registers *registers,
			   sw_addr sp, sw_u16 steps);

/* Carries out trace->instruction and decodes the next. False when paths or steps have run out. */
SW_API sw_bool sw_trace_next(struct sw_trace *trace);

SW_INLINE void sw_trace_abandon_path(struct sw_trace *trace)
{
	trace->instruction.operation = SW_OP_TRAP;
}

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
