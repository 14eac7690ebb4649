/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A tree of call stacks. A node stands for one stack: it holds the innermost frame and points to
 * the stack of its caller, so stacks with the same outer frames share those nodes. Profiles, flame
 * graphs and the readers of recorded stacks all use it. It grows without limit, unlike the fixed,
 * lock-free tree that probes fill (runtime/unwind/tree.h).
 *
 * To keep more in a node, make `struct sw_stack` the first member of a larger struct and pass the
 * size of that. New nodes are zeroed, and never move.
 */
#ifndef SW_PROFILE_STACK_TREE_H
#define SW_PROFILE_STACK_TREE_H

#include "util/intern.h"
#include "util/memory.h"

struct sw_stack {
	void *caller;	 /* a node, or null if the frame is the outermost */
	uint64_t frame;	 /* whatever the tree's user needs to tell frames apart */
	uint32_t number; /* dense from 1, in the order of creation */
};

/* All zeroes is empty. */
struct sw_stack_tree {
	struct sw_interner keys;
	SW_VECTOR(void *) nodes;
};

void sw_stack_tree_deinit(struct sw_stack_tree *tree);

/* The node in which `caller`, which may be null, called `frame`. It is added if it is new. */
void *sw_stack_callee(struct sw_stack_tree *tree, void *caller, uint64_t frame, size_t node_size);

/*
 * For stacks that a recording has numbered already: the node with that id. A new one is blank, and
 * the reader sets its caller and frame when it meets the definition. It must not make a cycle.
 */
void *sw_stack_with_id(struct sw_stack_tree *tree, uint64_t id, size_t node_size);

/* Null for 0, the empty stack. */
static inline void *sw_stack_at(const struct sw_stack_tree *tree, size_t number)
{
	return number ? tree->nodes.items[number - 1] : NULL;
}

/* A node and all its callers, outermost first and ended by null. The caller frees the list. */
void **sw_stack_path(void *node);

#endif
