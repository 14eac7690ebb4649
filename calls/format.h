/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the preloads and the reader agree on. Traces outlive releases: see doc/calls.md. */
#ifndef SW_CALLS_FORMAT_H
#define SW_CALLS_FORMAT_H

#include <stdint.h>

/* A provider's name is one of these and then the version. */
#define SW_CALLS_ROBUST "stapwind_calls_v"
#define SW_CALLS_FAST "stapwind_calls_fast_v"
#define SW_CALLS_VERSION "1"

/* A stack id is a node's number under a random tag, which no other tree has. 0 is unknown. */
#define SW_CALLS_NODE_BITS 26
#define SW_CALLS_NODE_MASK ((1ULL << SW_CALLS_NODE_BITS) - 1)

/* How many nodes a process's tree has room for. */
#define SW_CALLS_CAPACITY_VARIABLE "STAPWIND_CALLS_NODES"

/* The roots are not announced. */
enum sw_calls_root {
	SW_CALLS_WHOLE = 1, /* its children are outermost frames */
	SW_CALLS_CUT = 2,   /* its children have callers that could not be found */
	SW_CALLS_FIRST_NODE
};

/* A frame is an address, the number of its object, and a flag. */
#define SW_CALLS_OBJECT_SHIFT 48
#define SW_CALLS_ADDRESS_MASK ((1ULL << SW_CALLS_OBJECT_SHIFT) - 1)
#define SW_CALLS_OBJECT_MASK 0x7fffU
#define SW_CALLS_EXACT_PC (1ULL << 63) /* not a return address */

/* Objects have numbers from 1. A frame may have one of these instead. */
#define SW_CALLS_NEVER_UNLOADED 0U /* in the object, never unloaded, that covers the address */
#define SW_CALLS_NO_OBJECT SW_CALLS_OBJECT_MASK

static inline unsigned sw_calls_object_of(uint64_t frame)
{
	return frame >> SW_CALLS_OBJECT_SHIFT & SW_CALLS_OBJECT_MASK;
}

/* The address to look up. A return address may lie beyond the function that made the call. */
static inline uint64_t sw_calls_code_of(uint64_t frame)
{
	return (frame & SW_CALLS_ADDRESS_MASK) - !(frame & SW_CALLS_EXACT_PC);
}

#endif
