/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Takes the frames that the hot loop leaves: new addresses, signal frames, large and realigned
 * frames, and all frames on a stack that is not known to be readable.
 */
#ifndef SW_LIB_WALK_CACHED_H
#define SW_LIB_WALK_CACHED_H

#include "lib/walk/state.h"

/* Reports at least one frame, or stops the walk. There must be room for one. */
void sw_take_unusual_frame(struct sw_backtrace *backtrace);

#endif
