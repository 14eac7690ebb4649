/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "tree.h"

/* A full tree has one or two nodes in a bucket. */
static unsigned sw_tree_bucket_bits(sw_u32 capacity)
{
	return capacity < 4 ? 1 : 31 - (unsigned)__builtin_clz(capacity);
}

SW_API sw_size sw_tree_storage_size(sw_u32 capacity)
{
	return ((sw_size)capacity + 1) * sizeof(struct sw_tree_node) +
	       (sizeof(sw_u32) << sw_tree_bucket_bits(capacity));
}

SW_API void sw_tree_init(struct sw_tree *tree, void *storage, sw_u32 capacity)
{
	tree->nodes = storage;
	tree->buckets = (sw_u32 *)(tree->nodes + capacity + 1);
	tree->capacity = capacity;
	tree->bucket_shift = 64 - sw_tree_bucket_bits(capacity);
	tree->used = 0;
	tree->refusals = 0;
}

/* A frame is shared a half at a time, as 32-bit kernels have no wider atomic operations. */
typedef sw_u32 __attribute__((__may_alias__)) sw_frame_half;

static void sw_copy_frame(sw_u64 *to, const sw_u64 *from)
{
	for (unsigned i = 0; i < 2; i++)
		__atomic_store_n((sw_frame_half *)to + i,
				 __atomic_load_n((const sw_frame_half *)from + i, __ATOMIC_RELAXED),
				 __ATOMIC_RELAXED);
}

static sw_u32 sw_tree_claim_node(struct sw_tree *tree)
{
	sw_u32 used = __atomic_load_n(&tree->used, __ATOMIC_RELAXED);

	/* A retry means that another claim succeeded, which can happen `capacity` times at most. */
	while (used < tree->capacity)
		if (__atomic_compare_exchange_n(&tree->used, &used, used + 1, 0, __ATOMIC_RELAXED,
						__ATOMIC_RELAXED))
			return used + 1;
	__atomic_fetch_add(&tree->refusals, 1, __ATOMIC_RELAXED);
	return 0;
}

SW_API sw_u32 sw_tree_insert(struct sw_tree *tree, sw_u32 parent, sw_u64 frame)
{
	sw_u32 *bucket = sw_tree_bucket(tree, parent, frame);
	sw_u32 head = __atomic_load_n(bucket, __ATOMIC_ACQUIRE), id = 0;

	do {
		/* The loser of a race to add a stack takes the winner's id, and wastes a node. */
		sw_u32 existing = sw_tree_search(tree, head, parent, frame);

		if (existing)
			return existing;
		if (!id) {
			id = sw_tree_claim_node(tree);
			if (!id)
				return 0;
			sw_copy_frame(&tree->nodes[id].frame, &frame);
			__atomic_store_n(&tree->nodes[id].parent, parent, __ATOMIC_RELAXED);
		}
		tree->nodes[id].next = head;
	} while (!__atomic_compare_exchange_n(bucket, &head, id, 0, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	return id;
}

SW_API const struct sw_tree_node *sw_tree_node(const struct sw_tree *tree, sw_u64 id)
{
	sw_u32 parent, head;
	sw_u64 frame;

	if (!id || id > tree->capacity)
		return SW_NULL;
	/* A node that is unused, half written or wasted is in no bucket. */
	sw_copy_frame(&frame, &tree->nodes[id].frame);
	parent = __atomic_load_n(&tree->nodes[id].parent, __ATOMIC_RELAXED);
	head = __atomic_load_n(sw_tree_bucket(tree, parent, frame), __ATOMIC_ACQUIRE);
	return sw_tree_search(tree, head, parent, frame) == id ? &tree->nodes[id] : SW_NULL;
}
