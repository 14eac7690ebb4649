/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/stack_tree.h"

#include <stdlib.h>

void sw_stack_tree_deinit(struct sw_stack_tree *tree)
{
	for (size_t i = 0; i < tree->nodes.count; i++)
		free(tree->nodes.items[i]);
	free(tree->nodes.items);
	sw_interner_deinit(&tree->keys);
}

/* An id and a pair of caller and frame differ in size, so they never give the same key. */
static struct sw_stack *node_for(struct sw_stack_tree *tree, const void *key, size_t key_size,
				 size_t node_size)
{
	uint32_t index = sw_intern(&tree->keys, key, key_size);

	if (index == tree->nodes.count) {
		struct sw_stack *node = sw_calloc(1, node_size);

		node->number = index + 1;
		*SW_PUSH(tree->nodes) = node;
	}
	return tree->nodes.items[index];
}

void *sw_stack_callee(struct sw_stack_tree *tree, void *caller, uint64_t frame, size_t node_size)
{
	const uint64_t key[] = { (uintptr_t)caller, frame };
	struct sw_stack *node = node_for(tree, key, sizeof(key), node_size);

	node->caller = caller;
	node->frame = frame;
	return node;
}

void *sw_stack_with_id(struct sw_stack_tree *tree, uint64_t id, size_t node_size)
{
	return node_for(tree, &id, sizeof(id), node_size);
}

void **sw_stack_path(void *node)
{
	size_t depth = 0;
	void **path;

	for (struct sw_stack *at = node; at; at = at->caller)
		depth++;
	path = sw_calloc(depth + 1, sizeof(*path));
	for (struct sw_stack *at = node; at; at = at->caller)
		path[--depth] = at;
	return path;
}
