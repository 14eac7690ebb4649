/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds symbols and source lines in a verified table. */
#include "table.h"

#define SW_LEB128_MAX_BITS 35

/* The last of `count` records of `words` words each whose first word is at most `key`, or null. */
SW_INLINE const void *sw_last_at_or_before(const void *records, sw_u32 count, sw_size words,
					   sw_u64 key)
{
	const sw_u32 *last = records;

	if (!count || *last > key)
		return SW_NULL;
	/* The range always halves, so the only branch is the loop's own. */
	for (sw_size half; (half = count / 2); count -= (sw_u32)half)
		last = last[half * words] <= key ? last + half * words : last;
	return last;
}

SW_API const struct sw_symbol *sw_table_symbol(const struct sw_table *table,
					       const struct sw_span *span, sw_u64 offset)
{
	const struct sw_symbol *symbol =
		sw_last_at_or_before(table->symbols + span->symbols.first, span->symbols.count,
				     sizeof(*symbol) / sizeof(sw_u32), offset);

	return symbol && offset - symbol->offset < symbol->size ? symbol : SW_NULL;
}

static sw_bool sw_line_number(const sw_u8 **next, const sw_u8 *end, sw_u64 *number)
{
	*number = 0;
	for (unsigned shift = 0; shift < SW_LEB128_MAX_BITS && *next < end; shift += 7) {
		sw_u8 byte = *(*next)++;

		*number |= (sw_u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return 1;
	}
	return 0;
}

SW_API sw_bool sw_table_line(const struct sw_table *table, const struct sw_span *span,
			     sw_u64 offset, const char **file, sw_u32 *line)
{
	const struct sw_line_group *group = sw_last_at_or_before(
		table->line_groups + span->line_groups.first, span->line_groups.count,
		sizeof(*group) / sizeof(sw_u32), offset);
	const sw_u8 *next, *end = table->line_bytes + sw_table_count(table, SW_PART_LINE_BYTES);
	sw_u64 row_offset, file_index = 0, step, line_step;

	if (!group || offset >= span->size)
		return 0;
	next = table->line_bytes + group->bytes;
	if (group + 1 < table->line_groups + sw_table_count(table, SW_PART_LINE_GROUPS))
		end = table->line_bytes + group[1].bytes;
	row_offset = group->offset;
	*line = 0;
	for (unsigned row = 0; row < SW_LINE_GROUP_ROWS && sw_line_number(&next, end, &step);
	     row++) {
		row_offset += step >> 1;
		if (row_offset > offset)
			break;
		if (((step & 1) && !sw_line_number(&next, end, &file_index)) ||
		    !sw_line_number(&next, end, &line_step))
			return 0;
		*line += (sw_u32)(line_step >> 1) ^ (0U - (sw_u32)(line_step & 1));
	}
	if (!*line || file_index >= sw_table_count(table, SW_PART_FILES))
		return 0;
	*file = table->strings + table->files[file_index];
	return 1;
}
