/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A plain load is far cheaper than having the kernel copy a word, but is safe only in memory that
 * is known to be there. This finds such memory: the live part of the thread's own stack, and the
 * stacks that the program has registered.
 */
#ifndef SW_LIB_PROCESS_STACKS_H
#define SW_LIB_PROCESS_STACKS_H

#include "lib/cpu/native.h"

#include <stdbool.h>

/* What is known of the thread's own stack. */
struct sw_thread_stack {
	uintptr_t top;	 /* 0 before the thread's first walk */
	uintptr_t low;	 /* it has been seen to reach down to here */
	uintptr_t floor; /* it cannot grow below this */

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

/* From the real sp up, if the thread is known to be on its own stack; else empty. */
SW_INLINE struct sw_range sw_own_stack(sw_addr sp)
{
	sw_addr top = sw_thread_stack.top, low = sw_thread_stack.low;

	return (struct sw_range){ sp, SW_LIKELY(sp >= low && sp < top) ? top - sp : 0 };
}

#endif
