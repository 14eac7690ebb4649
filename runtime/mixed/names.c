/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "names.h"

#include "../ids/stored_frame.h"
#include "../script.h"

#define SW_MAX_NAME_NODES min(STAPWIND_MAX_IDS, SW_MAX_INDEX)

static struct sw_tree sw_interpreted_names;

static u32 sw_keep_text(struct sw_mixed_stack *mixed, const struct sw_remote_text *text, u32 node)
{
	const unsigned size = sw_copy_mixed_text(mixed, text, mixed->file);

	for (unsigned i = 0; i <= size / sizeof(u64); i++)
		if (!(node = sw_tree_child(&sw_interpreted_names, node, mixed->words[i])))
			break;
	return node;
}

static u32 sw_keep_interpreted_name(struct sw_memory *memory,
				    const struct sw_interpreted_frame *frame)
{
	struct sw_mixed_stack *mixed = container_of(memory, struct sw_mixed_stack, memory);
	const u32 file = sw_keep_text(mixed, &frame->file, 0);

	return file ? sw_keep_text(mixed, &frame->name, file) : 0;
}

static const char *sw_recall_interpreted_name(struct sw_mixed_stack *mixed, u32 number)
{
	const struct sw_tree_node *nodes = sw_interpreted_names.nodes;
	unsigned count = 0;

	for (u32 node = number; node; node = nodes[node].parent)
		count++;
	for (u32 node = number; node; node = nodes[node].parent)
		mixed->words[--count] = nodes[node].frame;
	return (const char *)&mixed
		->words[strnlen(mixed->file, SW_TEXT_ROOM - 1) / sizeof(u64) + 1];
}

static int sw_interpreted_names_init(void)
{
	void *storage = sw_stap_allocate(sw_tree_storage_size(SW_MAX_NAME_NODES));

	if (storage)
		sw_tree_init(&sw_interpreted_names, storage, SW_MAX_NAME_NODES);
	return storage ? 0 : -ENOMEM;
}

static void sw_interpreted_names_deinit(void)
{
	sw_stap_free(sw_interpreted_names.nodes);
	sw_interpreted_names = (struct sw_tree){};
}
