/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The cached walk, instantiated on whatever operations a test's walk has. */
#ifndef TEST_CACHED_WALK_H
#define TEST_CACHED_WALK_H

#include "runtime/unwind/walk.h"
#include "runtime/unwind/walk_cached.h"

static inline sw_bool read_for_step(void *reader, sw_addr base, sw_addr offset, sw_addr *value)
{
	struct sw_walk *walk = reader;

	return walk->given.ops->read_stack(walk, base + offset, value);
}

static inline void run_hot_loop(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_hot_loop loop = sw_hot_loop(
		walk, sw_compact_layout(cpu->word_size, sw_has_link(cpu)), read_for_step);

	loop.may_be_orc = 1;
	loop.writes_sps = frames->sps;
	sw_run_hot_loop(walk, frames, limit, &loop);
}

static inline void run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_run_cached(walk, frames, limit, walk->given.ops->find_code, walk->given.ops->find_stack,
		      run_hot_loop);
}

/* As a probe does: the cache gets the first try. */
static inline void walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	if (walk->given.cache && !walk->stop && frames->count < limit)
		run_cached(walk, frames, limit);
	sw_walk_frames(walk, frames, limit);
}

#endif
