/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Code that a JIT has made has no rules, but some runtimes promise a frame record in each function
 * that calls another. A run is a chain of such records, up to the first caller that has a rule. If
 * that caller is a runtime which makes the promise, the run's frames are exact. doc/languages.md
 * has the reasoning. Only for x86_64, and internal to the core.
 */
#ifndef SW_UNWIND_GENERATED_H
#define SW_UNWIND_GENERATED_H

#include "walk_state.h"

/*
 * Steps from a frame that has no rule, with the anchor there and the stack entered. Gives how far
 * the result can be trusted. Unless that is not at all, it has set the last two.
 */
SW_API enum sw_trust sw_step_in_generated_code(struct sw_walk *walk, struct sw_registers *caller,
					       sw_addr *return_slot);

/* May the current frame's code be a JIT's, or a part of its runtime that has no rules? */
SW_API sw_bool sw_may_be_generated(struct sw_walk *walk);

#endif
