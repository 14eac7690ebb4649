/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds which of many address ranges holds an address, by binary search. Ranges may overlap, as
 * symbols do. Each has a rank, which decides between them, and a value for the caller's own use.
 */
#ifndef SW_UTIL_RANGE_INDEX_H
#define SW_UTIL_RANGE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct sw_indexed_range {
	uint64_t start;
	uint64_t end;
	uint64_t reach; /* the highest end of this range and those before it */
	uint32_t rank;
	uint32_t value;
};

/* All zeroes is empty. Add, then sort, then find; free `items` at the end. */
struct sw_range_index {
	struct sw_indexed_range *items;
	size_t count, capacity;
};

void sw_range_index_add(struct sw_range_index *index, uint64_t start, uint64_t end, uint32_t rank,
			size_t value);
void sw_range_index_sort(struct sw_range_index *index);

/* Of the ranges that hold it: the highest rank, then the last start, then the lowest value. */
const struct sw_indexed_range *sw_range_index_find_up_to(const struct sw_range_index *index,
							 uint64_t address, uint32_t highest_rank);

static inline const struct sw_indexed_range *sw_range_index_find(const struct sw_range_index *index,
								 uint64_t address)
{
	return sw_range_index_find_up_to(index, address, UINT32_MAX);
}

#endif
