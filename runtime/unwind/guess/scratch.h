/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The storage of an emulator. It is part of the walk, because kernel stacks are small. */
#ifndef SW_UNWIND_GUESS_SCRATCH_H
#define SW_UNWIND_GUESS_SCRATCH_H

#include "../cpu/effect.h"

/* All the guesses of one walk: an instruction or a stack word counts 1, a read of code more. */
#define SW_MAX_GUESS_WORK 65536
#define SW_READ_WORK 8
#define SW_VISITED_BITS 11
#define SW_HARD_FRAMES 4

#define SW_EMULATOR_STORES 24
#define SW_EMULATOR_WINDOW 64 /* bytes of code read at once */
#define SW_ROTOR_BITS 9

/* A register that was stored on paper. */
struct sw_paper_word {
	sw_addr address, value;
	sw_u8 source;
	sw_bool is_known;
};

struct sw_emulator {
	struct sw_effect effect;
	sw_addr link_slot; /* where the link register or the pc was last loaded from, or 0 */
	sw_addr link_save; /* the instruction that stored the first link register, or 0 */
	sw_addr lost_low, lost_high; /* around the stores that there was no room for */
	sw_addr window_start;
	sw_u16 window_size;
	sw_u16 flag_values; /* a bit for each value that NZCV may have */
	sw_u8 it_state;
	sw_u8 store_count;
	sw_bool is_first_step;
	sw_bool has_chosen;  /* so another path may differ */
	sw_bool doubts_rule; /* a path came to a call that the rule cannot be right for */
	sw_bool has_skipped_profiler;
	sw_bool link_is_first;	  /* it has not been written to */
	sw_bool link_is_restored; /* by an epilogue */
	struct sw_paper_word stores[SW_EMULATOR_STORES];
	sw_u32 rotors[(1 << SW_ROTOR_BITS) / 32];
	sw_u8 window[SW_EMULATOR_WINDOW];
};

struct sw_guess_scratch {
	unsigned work;
	unsigned hard_frame_count;
	struct sw_hard_frame {
		sw_u32 pc, slot_offset;
	} hard_frames[SW_HARD_FRAMES];
	sw_u32 visited[(1 << SW_VISITED_BITS) / 32];
	struct sw_emulator emulator;
};

#endif
