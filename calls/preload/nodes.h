/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Every stack that the process has traced is a node in one prefix tree, so an event can name its
 * whole stack by one number. A node holds a frame, encoded as in calls/format.h, and the node of
 * its callers. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_NODES_H
#define SW_CALLS_PRELOAD_NODES_H

#include "runtime/unwind/tree.h"

#include <stdbool.h>

/*
 * The tree's hash scatters a program's calls over megabytes. Hints are a second index, in which a
 * node's children lie near its own number, so that nodes made together share cache lines.
 */
#define SW_CALLS_HINTS_PER_NODE 4
#define SW_CALLS_HINT_BITS 6

extern struct sw_tree sw_calls_tree __attribute__((__visibility__("hidden")));
extern sw_u32 *sw_calls_hints __attribute__((__visibility__("hidden")));

/* Once, before any other call. False if there is no memory. */
bool sw_calls_make_tree(sw_u32 capacity);

sw_u32 sw_calls_search_children(sw_u32 parent, sw_u64 frame, sw_u32 *hint);

/* As sw_tree_child, but `parent` is not 0. */
SW_INLINE sw_u32 sw_calls_child(sw_u32 parent, sw_u64 frame)
{
	sw_u32 *hint = &sw_calls_hints[parent * SW_CALLS_HINTS_PER_NODE +
				       ((sw_u32)frame * 0x9e3779b1U >> (32 - SW_CALLS_HINT_BITS))];
	sw_u32 id = __atomic_load_n(hint, __ATOMIC_ACQUIRE);

	if (SW_LIKELY(sw_calls_tree.nodes[id].frame == frame &&
		      sw_calls_tree.nodes[id].parent == parent))
		return id;
	return sw_calls_search_children(parent, frame, hint);
}

#endif
