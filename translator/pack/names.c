/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Packs symbols and source lines. */
#include "translator/pack/pack.h"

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
	for (; number >= 0x80; number >>= 7)
		*SW_PUSH(packer->parts[SW_PART_LINE_BYTES]) = (sw_u8)(number | 0x80);
	*SW_PUSH(packer->parts[SW_PART_LINE_BYTES]) = (sw_u8)number;
}

/* The encoding is described at struct sw_line_group. */
static void pack_line_group(struct sw_packer *packer, const struct sw_slice *slice, size_t first)
{
	struct sw_row last = { .start = sw_slice_row(slice, first).start };
	struct sw_line_group group = { (sw_u32)last.start,
				       sw_packed_count(packer, SW_PART_LINE_BYTES) };

	sw_pack(packer, SW_PART_LINE_GROUPS, &group, 1);
	for (size_t i = first; i < slice->count && i < first + SW_LINE_GROUP_ROWS; i++) {
		struct sw_row row = sw_slice_row(slice, i);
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

void sw_pack_lines(struct sw_packer *packer, const sw_rows *rows, const struct sw_interner *files)
{
	for (size_t i = 0; i < files->count; i++) {
		sw_u32 path = sw_string_offset(&packer->strings, files->items[i].bytes);

		sw_pack(packer, SW_PART_FILES, &path, 1);
	}
	for (struct sw_span *span = packer->spans; span < packer->spans + packer->span_count;
	     span++) {
		struct sw_slice inside = sw_slice_of(rows, span);

		span->line_groups.first = sw_packed_count(packer, SW_PART_LINE_GROUPS);
		for (size_t i = 0; i < inside.count; i += SW_LINE_GROUP_ROWS) {
			pack_line_group(packer, &inside, i);
			span->line_groups.count++;
		}
	}
}
