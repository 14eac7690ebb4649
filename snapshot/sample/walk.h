/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A sample, as a snapshot: the registers and a copy of the top of the stack. The copy has a limit,
 * and ends at a page that was never touched. What lies beyond is read from the process if that
 * still runs. By then the stack may have changed, so frames from there on are marked as guesses.
 */
#ifndef SW_SNAPSHOT_SAMPLE_WALK_H
#define SW_SNAPSHOT_SAMPLE_WALK_H

#include "runtime/unwind/walk.h"
#include "snapshot/sample/sample.h"

/* Both fill `frames`, and return why the stack is not whole and exact, or null. */

const char *sw_walk_sample(const struct sw_sample *sample, struct sw_frames *frames,
			   unsigned limit);

/*
 * For pcs that the kernel has found by frame pointers, which are in `frames` already. They count as
 * exact for as long as the tables say that each function keeps its frame pointer.
 */
const char *sw_check_frame_chain(const struct sw_sample *sample, struct sw_frames *frames);

bool sw_sample_is_in_interpreter(const struct sw_sample *sample, const struct sw_frames *frames);

#endif
