/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/stacks.h"

#include "calls/format.h"

#include <stdlib.h>

void sw_stacks_deinit(struct sw_stacks *stacks)
{
	for (size_t i = 0; i < stacks->objects_by_tag.count; i++)
		free(stacks->objects_by_tag.items[i].items);
	free(stacks->objects.items);
	free(stacks->objects_by_tag.items);
	sw_stack_tree_deinit(&stacks->tree);
	sw_interner_deinit(&stacks->object_ids);
	sw_interner_deinit(&stacks->tags);
	sw_interner_deinit(&stacks->pids);
	free(stacks->tags_by_pid.items);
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

/* Null for the id of a root. */
static struct sw_stack_node *node_of(struct sw_stacks *stacks, uint64_t id)
{
	if ((id & SW_CALLS_NODE_MASK) < SW_CALLS_FIRST_NODE)
		return NULL;
	return sw_stack_with_id(&stacks->tree, id, sizeof(struct sw_stack_node));
}

static void define_node(struct sw_stacks *stacks, uint64_t id, uint64_t parent, uint64_t frame)
{
	struct sw_stack_node *node, *caller;

	/* A parent has a lower number than its child, so no chain can loop. */
	if (!frame || !parent || parent >= (id & SW_CALLS_NODE_MASK))
		return;
	node = node_of(stacks, id);
	caller = node_of(stacks, tag_of(id) | parent);
	if (!node)
		return;
	if (!node->stack.frame) {
		node->stack.frame = frame;
		node->stack.caller = caller;
		node->is_cut = parent == SW_CALLS_CUT;
	}
	node->is_disputed |= node->stack.frame != frame || node->stack.caller != caller ||
			     (!caller && node->is_cut != (parent == SW_CALLS_CUT));
}

static uint64_t *tag_of_process(struct sw_stacks *stacks, uint64_t pid)
{
	uint32_t number = sw_intern(&stacks->pids, &pid, sizeof(pid));

	if (number == stacks->tags_by_pid.count)
		*SW_PUSH(stacks->tags_by_pid) = 0;
	return &stacks->tags_by_pid.items[number];
}

static void define(struct sw_stacks *stacks, const struct sw_event *event)
{
	if (event->kind == SW_EVENT_FULL_TREE && event->size > stacks->full_capacity)
		stacks->full_capacity = event->size;
	if (event->kind == SW_EVENT_OBJECT)
		define_object(stacks, event);
	if (event->kind != SW_EVENT_NODES)
		return;
	for (size_t i = 0; i < event->parents.count && i < event->frames.count; i++)
		define_node(stacks, event->id + i, event->parents.items[i], event->frames.items[i]);
}

void sw_stacks_define(struct sw_stacks *stacks, const struct sw_event *event)
{
	*tag_of_process(stacks, event->pid) = tag_of(event->id);
	define(stacks, event);
}

/* When reading ahead. A process may have another tag by then, so this leaves those alone. */
static bool take_definition(void *stacks, const struct sw_event *event)
{
	uint64_t *tag;

	if (event->kind != SW_EVENT_NODES && event->kind != SW_EVENT_OBJECT &&
	    event->kind != SW_EVENT_FULL_TREE)
		return true;
	tag = tag_of_process(stacks, event->pid);
	if (!*tag)
		*tag = tag_of(event->id);
	define(stacks, event);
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

static bool is_defined(struct sw_stacks *stacks, const struct sw_stack_node *node)
{
	if (!node->stack.frame)
		read_ahead(stacks);
	return node->stack.frame && !node->is_disputed;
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
	struct sw_stack_node *leaf = node_of(stacks, id);
	SW_VECTOR(void *) unnamed = { 0 };

	for (struct sw_stack_node *node = leaf; node; node = node->stack.caller) {
		if (!is_defined(stacks, node))
			leaf = NULL;
		if (!leaf || node->place)
			break;
		*SW_PUSH(unnamed) = node;
	}
	while (leaf && unnamed.count) {
		struct sw_stack_node *node = unnamed.items[--unnamed.count];
		const struct sw_stack_node *caller = node->stack.caller;
		uint64_t frame = node->stack.frame;

		node->is_cut |= caller && caller->is_cut;
		node->place = sw_names_place(stacks->names, module_of(stacks, id, frame),
					     sw_calls_code_of(frame));
	}
	free(unnamed.items);
	return leaf;
}

/* With no stack to go by, an address that two objects have had in turn stays nameless. */
static const struct sw_module *only_module_at(const struct sw_modules *modules, uint64_t address)
{
	const struct sw_module *found = sw_module_at(modules, address, false);

	for (size_t i = 0; found && !found->is_never_unloaded && i < modules->count; i++) {
		const struct sw_module *other = &modules->items[i];

		if (address - other->start < other->size &&
		    (other->file != found->file || other->bias != found->bias))
			return NULL;
	}
	return found;
}

static const struct sw_module *module_without_stack(struct sw_stacks *stacks,
						    const struct sw_event *event)
{
	const struct sw_module *module;

	do {
		uint64_t id = event->id ? event->id : *tag_of_process(stacks, event->pid);

		/* Without process ids, the latest tag may be another process's. */
		if (!event->id && !event->pid && stacks->tags.count > 1)
			return NULL;
		module = id ? only_module_at(objects_of(stacks, id), event->addr) : NULL;
		/* Only the whole trace shows whether another object has had the address. */
	} while ((!module || !module->is_never_unloaded) && read_ahead(stacks));
	return module;
}

const struct sw_function *sw_stacks_function(struct sw_stacks *stacks, const struct sw_event *event,
					     const struct sw_stack_node *leaf)
{
	const struct sw_module *module =
		leaf ? module_of(stacks, event->id, leaf->stack.frame) : NULL;

	if (!leaf)
		module = module_without_stack(stacks, event);
	else if (!module || event->addr - module->start >= module->size)
		module = sw_module_at(objects_of(stacks, event->id), event->addr, false);
	return sw_names_place(stacks->names, module, event->addr)->frames[0].function;
}
