/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A stack is full of stale return addresses, so a guess asks the code which one is live. There are
 * two ways: emulate forwards from the pc to a return and see which slot it uses, or take a
 * candidate and emulate from the function that its call went to, to see whether that leads to the
 * current frame. Internal to the core.
 */
#ifndef SW_UNWIND_GUESS_PREDICT_H
#define SW_UNWIND_GUESS_PREDICT_H

#include "../call_site.h"

#define SW_MAX_STEPS_TO_RETURN 2048 /* for each of two searches */
#define SW_MAX_STEPS_FROM_ENTRY 128

enum sw_word {
	SW_WORD_DATA,
	SW_WORD_CODE,		 /* executable, but after no call */
	SW_WORD_UNREADABLE_CODE, /* executable */
	SW_WORD_RETURN_ADDRESS
};

/* How well a word on the stack would do as the current frame's return address. */
enum sw_fit {
	SW_FIT_NONE,
	SW_FIT_POOR,	  /* nothing for it, and something against */
	SW_FIT_POSSIBLE,  /* nothing either way */
	SW_FIT_PLAUSIBLE, /* its call went to a function with a frame of this size */
	SW_FIT_LIKELY,	  /* and that starts before the pc; or it is in a record that is used */
	SW_FIT_SHOWN	  /* and that leads to the pc, or starts just before it */
};

struct sw_candidate {
	sw_addr slot;
	sw_addr fp_slot;  /* where the caller's fp was saved, or 0 */
	sw_addr distance; /* from the function that was called to the pc, if known */
	enum sw_fit fit;
};

/* Looks at the word in a slot of the stack. For a return address, `site` is its call. */
SW_API enum sw_word sw_classify_slot(struct sw_walk *walk, sw_addr slot, struct sw_call_site *site);
SW_API enum sw_word sw_classify_address(struct sw_walk *walk, const struct sw_return *to,
					sw_addr pc, struct sw_call_site *site);

struct sw_prediction {
	sw_addr slot;		  /* that a return would use, or 0 */
	sw_bool may_have_strayed; /* past a call that never returns */
	sw_bool saw_code;	  /* some could be followed */
	sw_bool uses_fp;	  /* it reaches its locals through the frame pointer */
};

/*
 * Follows the code from the current frame to a return. True if its slot holds a return address;
 * `caller` then has the registers that the code restores. Otherwise any slot holds some other
 * address of code, as at the base of a signal handler or coroutine. `prediction` starts as zeroes.
 */
SW_API sw_bool sw_predict_return(struct sw_walk *walk, struct sw_registers *caller,
				 struct sw_prediction *prediction);

/*
 * Follows the code from `entry`, as if a call had left its return address in the candidate's slot,
 * to see whether that leads to the current frame. Sets the rest of the candidate.
 */
SW_API void sw_weigh_entry(struct sw_walk *walk, sw_addr entry, struct sw_candidate *candidate,
			   struct sw_registers *scratch);

#endif
