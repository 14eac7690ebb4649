/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/unsized.h"

struct sw_unsized_extent sw_unsized_extent(const struct sw_range_index *fdes, uint64_t start,
					   bool has_function_type, uint64_t limit)
{
	const struct sw_indexed_range *fde = sw_range_index_find(fdes, start);

	if (fde && (has_function_type || fde->start == start))
		return (struct sw_unsized_extent){ fde->end, true };
	if (fde && fde->end < limit)
		limit = fde->end;
	return (struct sw_unsized_extent){ limit > start ? limit : start + has_function_type,
					   false };
}
