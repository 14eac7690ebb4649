/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/range_index.h"

#include "util/memory.h"

void sw_range_index_add(struct sw_range_index *index, uint64_t start, uint64_t end, uint32_t rank,
			size_t value)
{
	if (start < end)
		*SW_PUSH(*index) =
			(struct sw_indexed_range){ start, end, end, rank, (uint32_t)value };
}

static int compare_ranges(const void *left_range, const void *right_range)
{
	const struct sw_indexed_range *left = left_range, *right = right_range;

	if (left->start != right->start)
		return SW_COMPARE(left->start, right->start);
	return SW_COMPARE(right->value, left->value);
}

void sw_range_index_sort(struct sw_range_index *index)
{
	SW_SORT(*index, compare_ranges);
	for (size_t i = 1; i < index->count; i++)
		if (index->items[i].reach < index->items[i - 1].reach)
			index->items[i].reach = index->items[i - 1].reach;
}

const struct sw_indexed_range *sw_range_index_find_up_to(const struct sw_range_index *index,
							 uint64_t address, uint32_t highest_rank)
{
	const struct sw_indexed_range *best = NULL;
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && index->items[low].reach > address) {
		const struct sw_indexed_range *range = &index->items[low];

		if (address < range->end && range->rank <= highest_rank &&
		    (!best || range->rank > best->rank))
			best = range;
	}
	return best;
}
