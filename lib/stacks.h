/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which memory a walk may read directly: the live part of its own stack, and registered ones. */
#ifndef SW_LIB_STACKS_H
#define SW_LIB_STACKS_H

#include "lib/native.h"

#include <stdbool.h>

/* All that the library keeps for a thread. */
struct sw_thread_stack {
	sw_addr top;   /* 0 before the thread's first walk */
	sw_addr low;   /* it has been seen to reach down to here */
	sw_addr floor; /* it cannot grow below this */
	bool is_initial;
};

/* With this model the loader sets the space aside, and no access can allocate. */
extern __thread struct sw_thread_stack sw_thread_stack
	__attribute__((__tls_model__("initial-exec"), __visibility__("hidden")));

/*
 * The readable stack that holds an address, or an empty range. `is_in_use` says that the address
 * is this thread's real stack pointer, and not a value that may be junk.
 */
struct sw_range sw_find_stack(sw_addr address, bool is_in_use);

SW_INLINE struct sw_range sw_stack_in_use(sw_addr sp)
{
	sw_addr top = sw_thread_stack.top, low = sw_thread_stack.low;

	if (SW_LIKELY(sp >= low && sp < top))
		return (struct sw_range){ sp, top - sp };
	return sw_find_stack(sp, true);
}

#endif
