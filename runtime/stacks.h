/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The stacks of the current probe. Each side is walked at most once, and only as far as the script
 * asks, into state that lives in SystemTap's per-CPU context. These need a running probe.
 */
#ifndef SW_STACKS_H
#define SW_STACKS_H

#include "walker.h"

enum sw_side { SW_KERNEL, SW_USER };

/* The state of one side, and SystemTap's flag that says whether this probe has begun its walk. */
static __always_inline struct sw_walker *sw_side_walker(struct context *c, enum sw_side side);
static __always_inline struct stp_unwind_cache *sw_side_cache(struct context *c, enum sw_side side);

/* Empties it for a new walk. False if the walk has had to be refused. */
static bool sw_walker_reset(struct sw_walker *walker, enum sw_side side);

/* Walks on until there are `count` frames. Those found earlier in this probe may be guesses. */
static __always_inline struct sw_walker *sw_take_frames(struct context *c, enum sw_side side,
							unsigned count, bool may_guess);

/* Walks to the end, or to one frame past MAXBACKTRACE. */
static __always_inline struct sw_walker *sw_take_stack(struct context *c, enum sw_side side,
						       bool may_guess);

/* How many of its frames are reported. */
static unsigned sw_frame_count(const struct sw_walker *walker);

/* Why a stack that has been walked to its end is not whole, if it is not. */
static enum sw_stop sw_stack_status(const struct sw_walker *walker);

/* 0 if there is no such frame, or it is a guess. */
static __always_inline unsigned long sw_frame_pc(struct context *c, enum sw_side side,
						 unsigned depth);

/* Prints if `text` is null. Only a form with names can carry the mark of a guess. */
static __always_inline void sw_write_stack(char *text, size_t size, struct context *c,
					   enum sw_side side, int flags);

#endif
