/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/call_tree.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct node {
	struct sw_stack stack; /* the frame is the bytes of call.label */
	struct sw_call call;
	struct node *first_callee, *next_sibling;
	uint64_t line_weight; /* of call.file and call.line */
};

struct line_key {
	uint32_t node;
	uint32_t file;
	uint32_t line;
};

struct builder {
	const struct sw_profile *profile;
	struct sw_stack_tree tree;
	struct sw_interner line_keys;
	SW_VECTOR(uint64_t) line_weights;
};

static struct node *enter(struct builder *builder, struct node *caller, struct sw_call_label label,
			  const struct sw_profile_sample *sample)
{
	struct node *node;
	uint64_t frame;

	_Static_assert(sizeof(label) == sizeof(frame), "a label serves as a frame");
	memcpy(&frame, &label, sizeof(frame));
	node = sw_stack_callee(&builder->tree, caller, frame, sizeof(*node));
	node->call.label = label;
	node->call.depth = caller ? caller->call.depth + 1 : 0;
	node->call.weight += sample->weight;
	node->call.count += sample->count;
	return node;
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
	struct node *node = sw_stack_at(&builder->tree, key.node);

	if (number == builder->line_weights.count)
		*SW_PUSH(builder->line_weights) = 0;
	builder->line_weights.items[number] += weight;
	if (line_leads(builder, node, key, builder->line_weights.items[number])) {
		node->line_weight = builder->line_weights.items[number];
		node->call.file = key.file;
		node->call.line = key.line;
	}
}

static struct node *enter_location(struct builder *builder, struct node *node,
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
			weigh_line(
				builder,
				(struct line_key){ node->stack.number, frame->file, frame->line },
				sample->weight);
	}
	return node;
}

static void add_sample(struct builder *builder, const struct sw_profile_sample *sample)
{
	const struct sw_profile *profile = builder->profile;
	struct node *node =
		enter(builder, NULL, (struct sw_call_label){ .name = sample->process }, sample);
	void **path = sw_stack_path(sw_stack_at(&profile->stacks, sample->stack));

	if (sample->tid)
		node = enter(builder, node, (struct sw_call_label){ .name = sample->thread },
			     sample);
	for (size_t i = 0; path[i]; i++) {
		const struct sw_stack *stack = path[i];

		node = enter_location(builder, node,
				      sw_profile_location(profile, (uint32_t)stack->frame), sample);
	}
	node->call.own_weight += sample->weight;
	free(path);
}

static int compare_labels(const void *left_number, const void *right_number, void *context)
{
	const struct builder *builder = context;
	const struct node *left_node = sw_stack_at(&builder->tree, *(const uint32_t *)left_number);
	const struct node *right_node =
		sw_stack_at(&builder->tree, *(const uint32_t *)right_number);
	struct sw_call_label left = left_node->call.label, right = right_node->call.label;

	if (left.name != right.name)
		return compare_texts(builder, left.name, right.name);
	if (left.inexact != right.inexact)
		return SW_COMPARE(left.inexact, right.inexact);
	if (left.kind != right.kind)
		return SW_COMPARE(left.kind, right.kind);
	return SW_COMPARE(left.inlined, right.inlined);
}

/* Links each node's callees in the order of their labels. Returns the first of the processes. */
static struct node *link_callees(struct builder *builder)
{
	uint32_t count = (uint32_t)builder->tree.nodes.count;
	uint32_t *order = sw_calloc(count, sizeof(*order));
	struct node *first_process = NULL;

	for (uint32_t i = 0; i < count; i++)
		order[i] = i + 1;
	qsort_r(order, count, sizeof(*order), compare_labels, builder);
	while (count--) {
		struct node *node = sw_stack_at(&builder->tree, order[count]);
		struct node *caller = node->stack.caller;
		struct node **first = caller ? &caller->first_callee : &first_process;

		node->next_sibling = *first;
		*first = node;
	}
	free(order);
	return first_process;
}

/* Does not recurse, because a profiled stack may be deeper than ours can grow. */
static struct sw_call_tree flatten(const struct node *node)
{
	struct sw_call_tree calls = { 0 };
	uint64_t position = 0;

	while (node) {
		struct sw_call *call = SW_PUSH(calls);

		*call = node->call;
		call->start = position;
		if (node->first_callee) {
			node = node->first_callee;
			continue;
		}
		for (; node->stack.caller && !node->next_sibling; node = node->stack.caller)
			position += node->call.own_weight;
		position += node->call.own_weight;
		node = node->next_sibling;
	}
	return calls;
}

struct sw_call_tree sw_call_tree_of(const struct sw_profile *profile)
{
	struct builder builder = { .profile = profile };
	struct sw_call_tree calls;

	for (size_t i = 0; i < profile->samples.count; i++)
		if (profile->samples.items[i].weight)
			add_sample(&builder, &profile->samples.items[i]);
	calls = flatten(link_callees(&builder));
	sw_stack_tree_deinit(&builder.tree);
	sw_interner_deinit(&builder.line_keys);
	free(builder.line_weights.items);
	return calls;
}
