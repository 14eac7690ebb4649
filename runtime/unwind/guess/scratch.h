/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The working storage of guesses: the emulator's state, and a count of the work done, which bounds
 * the time that one walk can spend guessing. It is part of the walk because a kernel stack has no
 * room for it.
 */
#ifndef SW_UNWIND_GUESS_SCRATCH_H
#define SW_UNWIND_GUESS_SCRATCH_H

#include "../cpu/instruction.h"

/* All the guesses of one walk: an instruction or a stack word counts 1, a read of code more. */
#define SW_MAX_GUESS_WORK 65536
#define SW_READ_WORK 8
#define SW_HARD_FRAMES 4
#define SW_EMULATOR_STORES 24
#define SW_EMULATOR_WINDOW 96 /* bytes of code read at once */
#define SW_BRANCH_BITS 10

/* A register that the emulated code has stored. The real stack is never written. */
struct sw_stored_word {
	sw_addr address, value;
	sw_u8 source;
	sw_bool is_known;
};

struct sw_emulator {
	struct sw_instruction instruction;
	sw_addr link_slot; /* where the link register or the pc was last loaded from, or 0 */
	sw_addr link_save; /* the instruction that stored the first link register, or 0 */
	sw_addr lost_low, lost_high; /* around the stores that there was no room for */
	sw_addr goal;		     /* if not 0, a branch prefers the side that is nearer to it */
	sw_addr window_start;
	sw_u16 window_size;
	sw_u16 repeats;	    /* jumps and choices since the path last met new code */
	sw_u16 flag_values; /* a bit for each value that NZCV may have */
	sw_u8 it_state;
	sw_u8 store_count;
	sw_bool is_first_step;
	sw_bool has_chosen; /* so another path may differ */
	sw_bool has_tried_new_side;
	sw_bool doubts_rule; /* a path came to a call that the rule cannot be right for */
	sw_bool has_skipped_profiler;
	sw_bool link_is_first;	  /* it has not been written to */
	sw_bool link_is_restored; /* by an epilogue */
	struct sw_stored_word stores[SW_EMULATOR_STORES];
	/* Two bits for each branch, by a hash of its pc: the sides tried, and which was last. */
	sw_u8 branches[(1 << SW_BRANCH_BITS) / 4];
	sw_u8 window[SW_EMULATOR_WINDOW];
};

struct sw_guess_scratch {
	unsigned work;
	unsigned hard_frame_count;
	/* Frames that were costly to guess, in case they recur: the pc's low bits, and the size. */
	struct sw_hard_frame {
		sw_u32 pc, slot_offset;
	} hard_frames[SW_HARD_FRAMES];

	struct sw_emulator emulator;
};

#endif
