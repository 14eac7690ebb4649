/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Takes a probe's stack, as far as it is asked for. api.h has the rest. */
#ifndef SW_STACKS_H
#define SW_STACKS_H

#include "api.h"

/* Empties it for a new walk. False if the walk has had to be refused. */
static __always_inline bool sw_walker_reset(struct sw_walker *walker, enum sw_side side);

/* Walks on until there are `count` frames. Those found earlier in this probe may be guesses. */
static __always_inline void sw_take_frames(struct sw_walker *walker, unsigned count,
					   bool may_guess);

/* Walks to the end, or to one frame past MAXBACKTRACE. */
static inline void sw_take_stack(struct sw_walker *walker, bool may_guess)
{
	sw_take_frames(walker, MAXBACKTRACE + 1, may_guess);
}

/* How many of its frames are reported. */
static inline unsigned sw_frame_count(const struct sw_walker *walker)
{
	return min_t(unsigned, walker->frames.count, MAXBACKTRACE);
}

/* Why a stack that has been walked to its end is not whole, if it is not. */
static enum sw_stop sw_stack_status(const struct sw_walker *walker);

#endif
