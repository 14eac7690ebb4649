/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Starts walks of the current thread's user stack, and gives the core its view of user memory.
 * These need a running probe with page faults disabled, so a page that is not resident ends the
 * walk.
 */
#ifndef SW_USER_WALK_H
#define SW_USER_WALK_H

#include "../walker.h"

/* The walk's run_cached operation, for a direct call. */
static void sw_user_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit);

static void sw_user_start(const struct sw_probe *probe, struct sw_walker *walker);

#endif
