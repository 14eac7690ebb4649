/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The public walks. */
#include "lib/walk/backtrace.h"
#include "lib/walk/hot_loop.h"

#include <errno.h>

SW_NOINLINE struct sw_outcome sw_walk_addresses(const struct sw_caller *caller, void **pcs, int max)
{
	return sw_run_backtrace((struct sw_origin){ caller, NULL }, pcs, max,
				SW_WALK_CHECKED | SW_WALK_TELLS_STOP);
}

SW_ENTRY_TARGET int sw_checked(void **pcs, int max, const struct sw_caller *caller)
{
	return sw_run_backtrace((struct sw_origin){ caller, NULL }, pcs, max, SW_WALK_CHECKED)
		.count;
}
SW_ENTRY_POINT(stapwind_backtrace, sw_checked, 2);

SW_ENTRY_TARGET int sw_unchecked(void **pcs, int max, const struct sw_caller *caller)
{
	return sw_run_backtrace((struct sw_origin){ caller, NULL }, pcs, max, 0).count;
}
SW_ENTRY_POINT(stapwind_backtrace_unchecked, sw_unchecked, 2);

/* Not inlined, so that its frame is gone by the time that guesses need the stack space. */
static SW_NOINLINE struct sw_outcome walk_in_detail(struct sw_origin origin,
						    struct stapwind_frame *frames, int max)
{
	return sw_run_backtrace(origin, frames, max,
				SW_WALK_CHECKED | SW_WALK_DETAILED | SW_WALK_TELLS_STOP);
}

SW_ENTRY_TARGET int sw_detailed(const ucontext_t *context, struct stapwind_frame *frames, int max,
				unsigned flags, enum stapwind_stop *stop,
				const struct sw_caller *caller)
{
	const struct sw_origin origin = { caller, context };
	struct sw_outcome outcome;

	if (flags & ~STAPWIND_WALK_GUESS)
		return -EINVAL;
	outcome = walk_in_detail(origin, frames, max);
	if ((flags & STAPWIND_WALK_GUESS) && outcome.stop != SW_STOP_COMPLETE &&
	    outcome.count < max) {
		struct sw_guessed_outcome guessed = { outcome.count, outcome.stop, outcome.stop };

		sw_walk_with_guesses(origin, frames, max, &guessed);
		outcome = (struct sw_outcome){ guessed.count, guessed.status };
	}
	if (stop)
		*stop = sw_public_stop(outcome.stop);
	return outcome.count;
}
SW_ENTRY_POINT(stapwind_walk, sw_detailed, 5);
