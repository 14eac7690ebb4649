/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An event of the robust preload carries only the id of its stack. Separate events define each id
 * as a frame and the id of its caller, and say which objects were loaded. This collects those
 * definitions, in whatever order they come, and turns an id back into named frames.
 */
#ifndef SW_CALLS_REPORT_STACKS_H
#define SW_CALLS_REPORT_STACKS_H

#include "calls/report/names.h"
#include "profile/stack_tree.h"

struct sw_stack_node {
	struct sw_stack stack; /* the frame is as in calls/format.h, and 0 until it is defined */
	const struct sw_place *place; /* null until an event needs it */
	bool is_cut;		      /* frames are missing beyond the outermost */
	bool is_disputed;	      /* two definitions differ */
};

/* Set `folder` and `names`, and zero the rest. */
struct sw_stacks {
	const char *folder;
	struct sw_names *names;
	bool has_read_ahead, has_failed;
	uint64_t full_capacity; /* of the largest tree that has filled up, or 0 */
	struct sw_interner object_ids, tags, pids;
	SW_VECTOR(uint64_t) tags_by_pid; /* each process's latest, for events that have none */
	struct sw_stack_tree tree;
	SW_VECTOR(struct sw_module) objects;
	SW_VECTOR(struct sw_modules) objects_by_tag;
};

void sw_stacks_deinit(struct sw_stacks *stacks);

/* Takes in a definition: of nodes, an object or a full tree. */
void sw_stacks_define(struct sw_stacks *stacks, const struct sw_event *event);

/*
 * Null unless the node and all its callers are defined. A definition may come later than its use,
 * so the first time that one is missing, this reads the whole trace for definitions.
 */
const struct sw_stack_node *sw_stacks_find(struct sw_stacks *stacks, uint64_t id);

/* The function that starts at an event's `addr`. */
const struct sw_function *sw_stacks_function(struct sw_stacks *stacks, const struct sw_event *event,
					     const struct sw_stack_node *leaf);

#endif
