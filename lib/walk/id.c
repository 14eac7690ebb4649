/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Numbered stacks. A root of the tree holds a stop reason; the nodes below it hold addresses. */
#include "lib/walk/backtrace.h"
#include "lib/walk/scratch.h"
#include "runtime/unwind/tree.h"

#include <errno.h>

#define DEFAULT_CAPACITY (1U << 20)
#define MAX_DEPTH 4096

/* The tree is built from the outermost frame, and a signal stack has no room to hold the rest. */
struct buffer {
	struct sw_scratch slot;
	void *pcs[MAX_DEPTH];
};

struct store {
	struct sw_tree tree;
	struct buffer buffers[SW_SCRATCH_SLOTS];
};

static struct store *the_store;

static struct store *current_store(void)
{
	return __atomic_load_n(&the_store, __ATOMIC_ACQUIRE);
}

int stapwind_id_reserve(uint32_t frames)
{
	struct store *store, *none = NULL;
	size_t size;

	if (!frames || frames > SW_TREE_MAX_CAPACITY)
		return -EINVAL;
	size = sizeof(*store) + sw_tree_storage_size(frames);
	store = sw_map_zeroes(size);
	if (!store)
		return -ENOMEM;
	sw_tree_init(&store->tree, store + 1, frames);
	if (__atomic_compare_exchange_n(&the_store, &none, store, false, __ATOMIC_RELEASE,
					__ATOMIC_RELAXED))
		return 0;
	sw_unmap(store, size);
	return -EBUSY;
}

SW_ENTRY_TARGET uint32_t sw_number_stack(const struct sw_caller *caller)
{
	struct store *store;
	struct buffer *buffer;
	struct sw_outcome walked;
	uint32_t id;

	if (!current_store())
		stapwind_id_reserve(DEFAULT_CAPACITY);
	store = current_store();
	buffer = store ? sw_scratch_take(store->buffers, sizeof(*buffer)) : NULL;
	if (!buffer)
		return 0;
	walked = sw_walk_addresses(caller, buffer->pcs, MAX_DEPTH);
	id = sw_tree_child(&store->tree, 0, walked.stop);
	while (id && walked.count--)
		id = sw_tree_child(&store->tree, id, sw_address(buffer->pcs[walked.count]));
	sw_scratch_return(&buffer->slot, sizeof(*buffer));
	return id;
}
SW_ENTRY_POINT(stapwind_backtrace_id, sw_number_stack, 0);

int stapwind_id_frames(uint32_t id, void **pcs, int max, enum stapwind_stop *stop)
{
	const struct store *store = current_store();
	const struct sw_tree_node *node = store ? sw_tree_node(&store->tree, id) : NULL;
	int count = 0;

	if (!node)
		return -ENOENT;
	for (; node->parent; node = &store->tree.nodes[node->parent], count++)
		if (count < max)
			pcs[count] = sw_pointer(node->frame);
	if (stop)
		*stop = sw_public_stop((enum sw_stop)node->frame);
	return count;
}
