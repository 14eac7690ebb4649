/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The cached walk, instantiated on whatever operations a test's walk has. */
#ifndef TEST_CACHED_WALK_H
#define TEST_CACHED_WALK_H

#include "runtime/unwind/walk_cached.h"

static inline void take_compact_steps(struct sw_walk *walk, struct sw_frames *frames,
				      unsigned limit)
{
	sw_take_compact_steps(walk, frames, limit, walk->given.ops->read_stack,
			      sw_compact_target(walk, walk->given.cpu->word_size));
}

static inline void run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_run_cached(walk, frames, limit, walk->given.ops->find_code, walk->given.ops->find_stack,
		      take_compact_steps);
}

/* As a probe does: the cache gets the first try. */
static inline void walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	if (walk->given.cache && !walk->stop && frames->count < limit)
		run_cached(walk, frames, limit);
	sw_walk_frames(walk, frames, limit);
}

#endif
