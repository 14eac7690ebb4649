/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/nodes.h"

#include "calls/format.h"
#include "lib/process/memory.h"

#define MAX_PROBES 8

struct sw_tree sw_calls_tree;
sw_u32 *sw_calls_hints;

bool sw_calls_make_tree(sw_u32 capacity)
{
	size_t hints = (capacity + 1ULL) * SW_CALLS_HINTS_PER_NODE + (1 << SW_CALLS_HINT_BITS);
	size_t size = sw_tree_storage_size(capacity);
	char *storage = sw_map_zeroes(size + (hints + MAX_PROBES) * sizeof(*sw_calls_hints));

	if (!storage)
		return false;
	sw_calls_hints = (sw_u32 *)(storage + size);
	sw_tree_init(&sw_calls_tree, storage, capacity);
	sw_tree_child(&sw_calls_tree, 0, SW_CALLS_WHOLE);
	sw_tree_child(&sw_calls_tree, 0, SW_CALLS_CUT);
	return true;
}

/* A hint is written only once, so threads do not contend for its cache line. */
sw_u32 sw_calls_search_children(sw_u32 parent, sw_u64 frame, sw_u32 *hint)
{
	for (const sw_u32 *end = hint + MAX_PROBES; hint < end; hint++) {
		sw_u32 id = __atomic_load_n(hint, __ATOMIC_ACQUIRE);

		if (!id) {
			id = sw_tree_child(&sw_calls_tree, parent, frame);
			__atomic_store_n(hint, id, __ATOMIC_RELEASE);
			return id;
		}
		if (sw_calls_tree.nodes[id].frame == frame &&
		    sw_calls_tree.nodes[id].parent == parent)
			return id;
	}
	return sw_tree_child(&sw_calls_tree, parent, frame);
}
