/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Adds one profile to another, and leaves out what a selection does not want. That is how inputs
 * are merged, filtered and set beside a base. Only what the samples use is copied.
 */
#ifndef SW_PROFILE_MERGE_H
#define SW_PROFILE_MERGE_H

#include "profile/profile.h"

/* Each is a name, a shell pattern or, for a process or thread, an id. None matches everything. */
struct sw_patterns {
	const char **items;
	size_t count, capacity;
};

/* All zeroes takes everything. */
struct sw_selection {
	struct sw_patterns processes, threads;
	struct sw_patterns functions; /* a stack must have one of them */
	bool omits_user, omits_kernel, omits_inlined;
	bool omits_ids; /* of processes and threads, so that those with one name merge */
	bool is_base;
};

bool sw_name_matches(const char *pattern, const char *name);

/*
 * Start `to` with a null measure. Returns null, or why the two do not go together, to free; then
 * `to` must not be written.
 */
char *sw_merge_profile(struct sw_profile *to, const struct sw_profile *from,
		       const struct sw_selection *selection);

#endif
