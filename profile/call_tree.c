/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/call_tree.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct node_key {
	uint32_t parent;
	struct sw_call_label label;
};

/* nodes[0] is above the processes, so 0 also means no child or no sibling. */
struct node {
	struct sw_call call;
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
	uint64_t line_weight; /* of call.file and call.line */
};

struct line_key {
	uint32_t node;
	uint32_t file;
	uint32_t line;
};

struct builder {
	const struct sw_profile *profile;
	struct sw_interner node_keys;
	SW_VECTOR(struct node) nodes;
	struct sw_interner line_keys;
	SW_VECTOR(uint64_t) line_weights;
};

static uint32_t enter(struct builder *builder, uint32_t parent, struct sw_call_label label,
		      const struct sw_profile_sample *sample)
{
	struct node_key key = { parent, label };
	uint32_t number = sw_intern(&builder->node_keys, &key, sizeof(key)) + 1;

	if (number == builder->nodes.count) {
		uint32_t depth = parent ? builder->nodes.items[parent].call.depth + 1 : 0;

		*SW_PUSH(builder->nodes) =
			(struct node){ .call = { .label = label, .depth = depth },
				       .parent = parent };
	}
	builder->nodes.items[number].call.weight += sample->weight;
	builder->nodes.items[number].call.count += sample->count;
	return number;
}

static int compare_texts(const struct builder *builder, uint32_t left, uint32_t right)
{
	return strcmp(sw_profile_text(builder->profile, left),
		      sw_profile_text(builder->profile, right));
}

/* Ties go by name and number, so that the order of the samples does not matter. */
static bool line_leads(const struct builder *builder, const struct node *node, struct line_key key,
		       uint64_t weight)
{
	if (weight != node->line_weight)
		return weight > node->line_weight;
	if (key.file != node->call.file)
		return compare_texts(builder, key.file, node->call.file) < 0;
	return key.line < node->call.line;
}

static void weigh_line(struct builder *builder, struct line_key key, uint64_t weight)
{
	uint32_t number = sw_intern(&builder->line_keys, &key, sizeof(key));
	struct node *node = &builder->nodes.items[key.node];

	if (number == builder->line_weights.count)
		*SW_PUSH(builder->line_weights) = 0;
	builder->line_weights.items[number] += weight;
	if (line_leads(builder, node, key, builder->line_weights.items[number])) {
		node->line_weight = builder->line_weights.items[number];
		node->call.file = key.file;
		node->call.line = key.line;
	}
}

static uint32_t enter_location(struct builder *builder, uint32_t node,
			       const struct sw_profile_location *location,
			       const struct sw_profile_sample *sample)
{
	uint32_t kind = sw_profile_object(builder->profile, location->object)->kind;

	for (unsigned i = location->frame_count; i--;) {
		const struct sw_profile_frame *frame = &location->frames[i];
		struct sw_call_label label = { frame->function, (uint16_t)kind,
					       i + 1 < location->frame_count,
					       (uint8_t)location->inexact };

		node = enter(builder, node, label, sample);
		if (frame->file)
			weigh_line(builder, (struct line_key){ node, frame->file, frame->line },
				   sample->weight);
	}
	return node;
}

static void add_sample(struct builder *builder, const struct sw_profile_sample *sample)
{
	const struct sw_profile *profile = builder->profile;
	uint32_t node =
		enter(builder, 0, (struct sw_call_label){ .name = sample->process }, sample);
	SW_VECTOR(uint32_t) locations = { 0 };

	for (uint32_t id = sample->stack; id; id = sw_profile_stack(profile, id)->caller)
		*SW_PUSH(locations) = sw_profile_stack(profile, id)->location;
	while (locations.count--)
		node = enter_location(
			builder, node,
			sw_profile_location(profile, locations.items[locations.count]), sample);
	builder->nodes.items[node].call.own_weight += sample->weight;
	free(locations.items);
}

static int compare_labels(const void *left_number, const void *right_number, void *context)
{
	const struct builder *builder = context;
	struct sw_call_label left = builder->nodes.items[*(const uint32_t *)left_number].call.label;
	struct sw_call_label right =
		builder->nodes.items[*(const uint32_t *)right_number].call.label;

	if (left.name != right.name)
		return compare_texts(builder, left.name, right.name);
	if (left.inexact != right.inexact)
		return SW_COMPARE(left.inexact, right.inexact);
	if (left.kind != right.kind)
		return SW_COMPARE(left.kind, right.kind);
	return SW_COMPARE(left.inlined, right.inlined);
}

static void link_children(struct builder *builder)
{
	uint32_t count = (uint32_t)builder->nodes.count - 1,
		 *order = sw_calloc(count, sizeof(*order));

	for (uint32_t i = 0; i < count; i++)
		order[i] = i + 1;
	qsort_r(order, count, sizeof(*order), compare_labels, builder);
	while (count--) {
		struct node *node = &builder->nodes.items[order[count]];

		node->next_sibling = builder->nodes.items[node->parent].first_child;
		builder->nodes.items[node->parent].first_child = order[count];
	}
	free(order);
}

/* A loop, since a stack may be deeper than ours could recurse. */
static struct sw_call_tree flatten(const struct node *nodes)
{
	struct sw_call_tree tree = { 0 };
	uint64_t position = 0;

	for (uint32_t at = nodes[0].first_child; at;) {
		struct sw_call *call = SW_PUSH(tree);

		*call = nodes[at].call;
		call->start = position;
		if (nodes[at].first_child) {
			at = nodes[at].first_child;
			continue;
		}
		for (; at && !nodes[at].next_sibling; at = nodes[at].parent)
			position += nodes[at].call.own_weight;
		position += nodes[at].call.own_weight;
		at = nodes[at].next_sibling;
	}
	return tree;
}

struct sw_call_tree sw_call_tree_of(const struct sw_profile *profile)
{
	struct builder builder = { .profile = profile };
	struct sw_call_tree tree;

	*SW_PUSH(builder.nodes) = (struct node){ 0 };
	for (size_t i = 0; i < profile->samples.count; i++)
		if (profile->samples.items[i].weight)
			add_sample(&builder, &profile->samples.items[i]);
	link_children(&builder);
	tree = flatten(builder.nodes.items);
	sw_interner_deinit(&builder.node_keys);
	sw_interner_deinit(&builder.line_keys);
	free(builder.nodes.items);
	free(builder.line_weights.items);
	return tree;
}
