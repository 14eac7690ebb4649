/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The code that a sampled process has mapped. Records tell of new mappings, but not of their end.
 */
#ifndef SW_SNAPSHOT_SAMPLE_SPACE_H
#define SW_SNAPSHOT_SAMPLE_SPACE_H

#include "snapshot/sample/files.h"

struct sw_sampled_mapping {
	struct sw_range range;
	uint64_t file_offset;
	struct sw_sampled_file *file;
};

/* By address, and without overlaps. All zeroes is empty; its owner frees `items`. */
struct sw_address_space {
	struct sw_sampled_mapping *items;
	size_t count, capacity;
};

/* It replaces whatever was in its range. Without a file, it is no code and only does that. */
void sw_space_map(struct sw_address_space *space, struct sw_sampled_mapping mapping);

void sw_space_copy(struct sw_address_space *space, const struct sw_address_space *from);

/* Replaces all by what /proc lists now. */
void sw_space_read_live(struct sw_address_space *space, struct sw_sampled_files *files, pid_t tid);

/* Null if there is none. */
const struct sw_sampled_mapping *sw_space_find(const struct sw_address_space *space,
					       sw_addr address);

#endif
