/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/call_tree.h"

#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct node {
	struct sw_stack stack; /* the frame is the number of call.label */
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
	struct sw_interner labels, line_keys;
	SW_VECTOR(uint64_t) line_weights;
	struct sw_profile_path path;
};

static struct node *enter(struct builder *builder, struct node *caller, struct sw_call_label label,
			  const struct sw_profile_sample *sample)
{
	struct node *node =
		sw_stack_callee(&builder->tree, caller,
				sw_intern(&builder->labels, &label, sizeof(label)), sizeof(*node));

	node->call.label = label;
	node->call.depth = caller ? caller->call.depth + 1 : 0;
	node->call.weight[sample->is_base] += sample->weight;
	node->call.count += sample->is_base ? 0 : sample->count;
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
		struct sw_call_label label = { frame->function, 0, (uint16_t)kind,
					       i + 1 < location->frame_count,
					       (uint8_t)location->inexact };

		node = enter(builder, node, label, sample);
		if (frame->file && !sample->is_base)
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
	const struct sw_call_label root = { .name = profile->shows_threads ? sample->process
									   : sample->thread };
	struct node *node = enter(builder, NULL, root, sample);

	if (profile->shows_threads && (sample->tid || sample->thread != sample->process))
		node = enter(builder, node,
			     (struct sw_call_label){ .name = sample->thread, .tid = sample->tid },
			     sample);
	sw_read_profile_path(profile, sample, &builder->path);
	for (size_t i = 0; i < builder->path.count; i++)
		node = enter_location(builder, node,
				      sw_profile_location(profile, builder->path.items[i]), sample);
	node->call.own_weight[sample->is_base] += sample->weight;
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
	if (left.tid != right.tid)
		return SW_COMPARE(left.tid, right.tid);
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

static void pass_over(uint64_t position[2], const struct node *node)
{
	position[0] += node->call.own_weight[0];
	position[1] += node->call.own_weight[1];
}

/* Does not recurse, because a profiled stack may be deeper than ours can grow. */
static struct sw_call_tree flatten(const struct node *node)
{
	struct sw_call_tree calls = { 0 };
	uint64_t position[2] = { 0 };

	while (node) {
		struct sw_call *call = SW_PUSH(calls);

		*call = node->call;
		memcpy(call->start, position, sizeof(position));
		if (node->first_callee) {
			node = node->first_callee;
			continue;
		}
		for (; node->stack.caller && !node->next_sibling; node = node->stack.caller)
			pass_over(position, node);
		pass_over(position, node);
		node = node->next_sibling;
	}
	return calls;
}

char *sw_call_name(const struct sw_profile *profile, struct sw_call_label label)
{
	const char *name = sw_profile_text(profile, label.name);

	return label.tid ? sw_asprintf("%s (%" PRIu32 ")", name, label.tid)
			 : sw_asprintf("%s%s", name, label.inexact ? SW_INEXACT_SUFFIX : "");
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
	sw_interner_deinit(&builder.labels);
	free(builder.line_weights.items);
	free(builder.path.items);
	return calls;
}
