/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A prefix tree of call stacks, which gives each distinct stack one number. A node is a frame and
 * the id of the stack that called it; nodes are never moved or removed.
 *
 * Any number of threads, signal handlers, interrupts and NMIs may use one tree at once: nobody
 * waits for anybody. Ids are dense from 1, and 0 is no stack.
 */
#ifndef SW_TREE_H
#define SW_TREE_H

#include "base.h"

struct sw_tree_node {
	sw_u64 frame; /* whatever its user needs to tell frames apart */
	sw_u32 parent;
	sw_u32 next; /* in the same bucket */
};

struct sw_tree {
	struct sw_tree_node *nodes; /* nodes[0] is unused */
	sw_u32 *buckets;
	sw_u32 capacity;
	sw_u32 bucket_shift;
	sw_u32 used;
	sw_u32 refusals; /* stacks that got no id because the tree was full */
};

#define SW_TREE_MAX_CAPACITY (1U << 26)

/* The bytes of storage that `capacity` nodes need. */
SW_API sw_size sw_tree_storage_size(sw_u32 capacity);

/* `storage` must be zeroed and 8-byte aligned, and capacity from 1 to SW_TREE_MAX_CAPACITY. */
SW_API void sw_tree_init(struct sw_tree *tree, void *storage, sw_u32 capacity);

/* The slow half of sw_tree_child. */
SW_API sw_u32 sw_tree_insert(struct sw_tree *tree, sw_u32 parent, sw_u64 frame);

/* The node of an id that this tree gave out, or null for any other number. */
SW_API const struct sw_tree_node *sw_tree_node(const struct sw_tree *tree, sw_u64 id);

SW_INLINE sw_u32 *sw_tree_bucket(const struct sw_tree *tree, sw_u32 parent, sw_u64 frame)
{
	sw_u64 mixed = (frame + (sw_u32)(parent * 0x632be5abU)) * SW_GOLDEN_RATIO;

	return &tree->buckets[mixed >> tree->bucket_shift];
}

/* Searches a bucket's chain from `id`. A node joins only at the head, so chains have no cycle. */
SW_INLINE sw_u32 sw_tree_search(const struct sw_tree *tree, sw_u32 id, sw_u32 parent, sw_u64 frame)
{
	while (id && (tree->nodes[id].frame != frame || tree->nodes[id].parent != parent))
		id = tree->nodes[id].next;
	return id;
}

/* As sw_tree_child, but 0 for any new stack. */
SW_INLINE sw_u32 sw_tree_find(const struct sw_tree *tree, sw_u32 parent, sw_u64 frame)
{
	sw_u32 head = __atomic_load_n(sw_tree_bucket(tree, parent, frame), __ATOMIC_ACQUIRE);

	return sw_tree_search(tree, head, parent, frame);
}

/*
 * The id of the stack in which `parent` (0 for none) called `frame`; 0 if it is new and the tree
 * is full. Build a stack from its outermost frame, and give up at the first 0.
 */
SW_INLINE sw_u32 sw_tree_child(struct sw_tree *tree, sw_u32 parent, sw_u64 frame)
{
	sw_u32 id = sw_tree_find(tree, parent, frame);

	return SW_LIKELY(id) ? id : sw_tree_insert(tree, parent, frame);
}

#endif
