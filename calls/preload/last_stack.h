/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the node of any stack by walking it. Signal-safe.
 *
 * A thread remembers its last stack, with each frame's node and the words in memory that led from
 * that frame to the end. The next walk stops at a remembered frame if those words are unchanged,
 * since it could only find the same again. Nothing is assumed about how the program got from one
 * event to the next, so longjmp, exceptions, coroutines and pauses in tracing need no care.
 *
 * The library has a last stack too, but checks it from the outermost frame in, which is safe only
 * on the thread's own stack. This one checks from the inside out, and so serves coroutines as well:
 * with the library's walk in its place, `./dev bench calls` takes 20 times as long in a coroutine.
 */
#ifndef SW_CALLS_PRELOAD_LAST_STACK_H
#define SW_CALLS_PRELOAD_LAST_STACK_H

#include "calls/preload/sites.h"

/* The stack of a frame that is among the caller's own. 0 if there is no room for it. */
sw_u32 sw_calls_number(const struct sw_cached_frame *place);

/* Frees what the calling thread has remembered. */
void sw_calls_drop_last_stacks(void);

#endif
