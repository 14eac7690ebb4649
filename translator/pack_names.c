/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Packs symbols and source lines. */
#include "translator/pack.h"

#include <stdlib.h>

void sw_pack_symbols(struct sw_packer *packer, const sw_named_ranges *symbols)
{
	for (struct sw_span *span = packer->spans; span < packer->spans + packer->span_count;
	     span++) {
		span->symbols.first = sw_packed_count(packer, SW_PART_SYMBOLS);
		for (size_t i = 0; i < symbols->count; i++) {
			const struct sw_named_range *range = &symbols->items[i];
			sw_u64 offset = range->start - span->address, room = span->size - offset;
			struct sw_symbol symbol = {
				(sw_u32)offset, (sw_u32)(range->size < room ? range->size : room),
				range->name
			};

			if (offset < span->size)
				sw_pack(packer, SW_PART_SYMBOLS, &symbol, 1);
		}
		span->symbols.count =
			sw_packed_count(packer, SW_PART_SYMBOLS) - span->symbols.first;
	}
}

static void pack_number(struct sw_packer *packer, sw_u64 number)
{
	sw_u8 bytes[10];
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[size++] = (sw_u8)(number | 0x80);
	bytes[size++] = (sw_u8)number;
	sw_pack(packer, SW_PART_LINE_BYTES, bytes, size);
}

/* The encoding is described at struct sw_line_group. */
static void pack_line_group(struct sw_packer *packer, const struct sw_row *rows, size_t count)
{
	struct sw_line_group group = { (sw_u32)rows->start,
				       sw_packed_count(packer, SW_PART_LINE_BYTES) };
	struct sw_row last = { .start = rows->start };

	sw_pack(packer, SW_PART_LINE_GROUPS, &group, 1);
	for (size_t i = 0; i < count; i++) {
		struct sw_row row = rows[i];
		sw_u32 step = row.line - last.line;

		if (!row.line)
			row.value = last.value;
		pack_number(packer, (row.start - last.start) << 1 | (row.value != last.value));
		if (row.value != last.value)
			pack_number(packer, row.value);
		pack_number(packer, step << 1 ^ (0U - (step >> 31)));
		last = row;
	}
}

void sw_pack_lines(struct sw_packer *packer, const sw_rows *rows, const struct sw_pool *files)
{
	for (size_t i = 0; i < files->entries.count; i++) {
		sw_u32 path = sw_pool_add_string(
			&packer->strings, files->bytes.items + files->entries.items[i].offset);

		sw_pack(packer, SW_PART_FILES, &path, 1);
	}
	for (struct sw_span *span = packer->spans; span < packer->spans + packer->span_count;
	     span++) {
		sw_rows inside = sw_rows_in_span(rows, span);

		span->line_groups.first = sw_packed_count(packer, SW_PART_LINE_GROUPS);
		for (size_t i = 0; i < inside.count; i += SW_LINE_GROUP_ROWS) {
			size_t left = inside.count - i;

			pack_line_group(packer, &inside.items[i],
					left < SW_LINE_GROUP_ROWS ? left : SW_LINE_GROUP_ROWS);
			span->line_groups.count++;
		}
		free(inside.items);
	}
}
