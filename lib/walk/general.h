/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs the core's general walk on this process. It checks addresses that the cache has not seen,
 * decodes their rules from the loaded images, and takes every frame that has no compact rule.
 */
#ifndef SW_LIB_WALK_GENERAL_H
#define SW_LIB_WALK_GENERAL_H

#include "lib/walk/state.h"

/*
 * Reports frames up to one that has a compact rule, which it caches and returns. That frame, though
 * reported, stays in backtrace->frame. Returns 0 if the walk has stopped.
 */
sw_compact_rule sw_walk_to_compact_rule(struct sw_backtrace *backtrace);

/* Does the whole walk again, with every register. */
void sw_walk_with_all_registers(struct sw_backtrace *backtrace, struct sw_origin origin);

struct sw_guessed_outcome {
	int count;
	enum sw_stop status; /* what first went wrong */
	enum sw_stop end;    /* why there are no more frames */
};

/* The same with guesses. It leaves `outcome` alone if there is no memory. */
void sw_walk_with_guesses(struct sw_origin origin, struct stapwind_frame *frames, int max,
			  struct sw_guessed_outcome *outcome);

#endif
