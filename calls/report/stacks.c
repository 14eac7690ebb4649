/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/stacks.h"

#include "calls/format.h"

#include <stdlib.h>

void sw_stacks_deinit(struct sw_stacks *stacks)
{
	for (size_t i = 0; i < stacks->nodes.count; i++)
		free(stacks->nodes.items[i]);
	for (size_t i = 0; i < stacks->objects_by_tag.count; i++)
		free(stacks->objects_by_tag.items[i].items);
	free(stacks->nodes.items);
	free(stacks->objects.items);
	free(stacks->objects_by_tag.items);
	sw_interner_deinit(&stacks->node_ids);
	sw_interner_deinit(&stacks->object_ids);
	sw_interner_deinit(&stacks->tags);
}

static uint64_t tag_of(uint64_t id)
{
	return id & ~SW_CALLS_NODE_MASK;
}

static struct sw_modules *objects_of(struct sw_stacks *stacks, uint64_t id)
{
	uint64_t tag = tag_of(id);
	uint32_t number = sw_intern(&stacks->tags, &tag, sizeof(tag));

	if (number == stacks->objects_by_tag.count)
		*SW_PUSH(stacks->objects_by_tag) = (struct sw_modules){ 0 };
	return &stacks->objects_by_tag.items[number];
}

static void define_object(struct sw_stacks *stacks, const struct sw_event *event)
{
	struct sw_module module = { event->start, event->size, event->bias, 0,
				    event->is_never_unloaded };
	struct sw_modules *modules;

	if (sw_intern(&stacks->object_ids, &event->id, sizeof(event->id)) < stacks->objects.count)
		return;
	module.file = sw_names_file(stacks->names, event->path, &event->build_id);
	modules = objects_of(stacks, event->id);
	*SW_PUSH(stacks->objects) = module;
	*SW_PUSH(*modules) = module;
}

static void define_node(struct sw_stacks *stacks, uint64_t id, uint64_t parent, uint64_t frame)
{
	const struct sw_stack_node node = { .frame = frame, .parent_id = tag_of(id) | parent };
	struct sw_stack_node *known;
	uint32_t number;

	/* A parent is older than its child, so no chain can loop. */
	if (!frame || !parent || parent >= (id & SW_CALLS_NODE_MASK))
		return;
	number = sw_intern(&stacks->node_ids, &id, sizeof(id));
	if (number == stacks->nodes.count)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(stacks->nodes) = sw_duplicate(&node, sizeof(node));
	known = stacks->nodes.items[number];
	known->is_disputed |= known->frame != frame || known->parent_id != node.parent_id;
}

void sw_stacks_define(struct sw_stacks *stacks, const struct sw_event *event)
{
	if (event->kind == SW_EVENT_OBJECT)
		define_object(stacks, event);
	if (event->kind != SW_EVENT_NODES)
		return;
	for (size_t i = 0; i < event->parents.count && i < event->frames.count; i++)
		define_node(stacks, event->id + i, event->parents.items[i], event->frames.items[i]);
}

static bool take_definition(void *stacks, const struct sw_event *event)
{
	sw_stacks_define(stacks, event);
	return true;
}

/* True if there may now be more definitions than before. */
static bool read_ahead(struct sw_stacks *stacks)
{
	if (stacks->has_read_ahead)
		return false;
	stacks->has_read_ahead = true;
	stacks->has_failed = !sw_ctf_read(stacks->folder, take_definition, stacks);
	return true;
}

static struct sw_stack_node *node_of(struct sw_stacks *stacks, uint64_t id)
{
	uint32_t number;

	while (!sw_interner_find(&stacks->node_ids, &id, sizeof(id), &number))
		if (!read_ahead(stacks))
			return NULL;
	return stacks->nodes.items[number]->is_disputed ? NULL : stacks->nodes.items[number];
}

static const struct sw_module *module_of(struct sw_stacks *stacks, uint64_t id, uint64_t frame)
{
	uint64_t object = sw_calls_object_of(frame);
	uint64_t object_id = tag_of(id) | object;
	const struct sw_module *module = NULL;
	uint32_t number;

	if (object == SW_CALLS_NO_OBJECT)
		return NULL;
	do {
		if (object == SW_CALLS_NEVER_UNLOADED)
			module =
				sw_module_at(objects_of(stacks, id), sw_calls_code_of(frame), true);
		else if (sw_interner_find(&stacks->object_ids, &object_id, sizeof(object_id),
					  &number))
			module = &stacks->objects.items[number];
	} while (!module && read_ahead(stacks));
	return module;
}

const struct sw_stack_node *sw_stacks_find(struct sw_stacks *stacks, uint64_t id)
{
	SW_VECTOR(struct sw_stack_node *) unresolved = { 0 };
	struct sw_stack_node *node = NULL;
	uint64_t next = id, root;

	for (; (root = next & SW_CALLS_NODE_MASK) >= SW_CALLS_FIRST_NODE; next = node->parent_id) {
		node = node_of(stacks, next);
		if (!node || node->place)
			break;
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(unresolved) = node;
	}
	if (root < SW_CALLS_FIRST_NODE)
		node = NULL;
	else if (!node)
		unresolved.count = 0;
	while (unresolved.count) {
		struct sw_stack_node *child = unresolved.items[--unresolved.count];

		child->parent = node;
		child->is_cut = node ? node->is_cut : root == SW_CALLS_CUT;
		child->place = sw_names_place(stacks->names, module_of(stacks, id, child->frame),
					      sw_calls_code_of(child->frame));
		node = child;
	}
	free(unresolved.items);
	return node;
}

const struct sw_function *sw_stacks_function(struct sw_stacks *stacks, const struct sw_event *event,
					     const struct sw_stack_node *leaf)
{
	const struct sw_module *module = leaf ? module_of(stacks, event->id, leaf->frame) : NULL;

	/* With no stack to go by, an address that two objects have had in turn stays nameless. */
	if (!module || event->addr - module->start >= module->size)
		module = sw_module_at(objects_of(stacks, event->id), event->addr, !leaf);
	return sw_names_place(stacks->names, module, event->addr)->frames[0].function;
}
