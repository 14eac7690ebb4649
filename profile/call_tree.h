/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The boxes of a flame graph. A profile keeps stacks apart by address, whereas a reader wants them
 * by function. This merges calls of the same name from the same caller, makes each inlined call a
 * call of its own, and lists the result in the order in which it is drawn.
 */
#ifndef SW_PROFILE_CALL_TREE_H
#define SW_PROFILE_CALL_TREE_H

#include "profile/profile.h"

/* Calls from one caller merge if this is equal. */
struct sw_call_label {
	uint32_t name; /* a text of the profile */
	uint32_t tid;  /* of a thread; 0 for a process or a function */
	uint16_t kind; /* enum sw_code_kind */
	uint8_t inlined;
	uint8_t inexact;
};

struct sw_call {
	struct sw_call_label label;
	uint32_t depth; /* the calls at depth 0 are the processes */
	uint32_t file;	/* with `line`, where most of its weight was */
	uint32_t line;
	/* Each is a pair: in the profile, and in its base. */
	uint64_t start[2]; /* the weight of all that lies to its left */
	uint64_t weight[2];
	uint64_t own_weight[2];
	uint64_t count;
};

/* Each call comes before its callees, and those are sorted by name. Free `items` at the end. */
struct sw_call_tree {
	struct sw_call *items;
	size_t count, capacity;
};

/* As in "worker (1234)" or "parse (inexact)". To free. */
char *sw_call_name(const struct sw_profile *profile, struct sw_call_label label);

struct sw_call_tree sw_call_tree_of(const struct sw_profile *profile);

#endif
