/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The last stage of translation: turns rows, symbols and lines into the bytes that
 * doc/internals/table-format.md describes. Each part of the table grows in a buffer of its own, and
 * sw_packer_finish joins them behind the header.
 */
#ifndef SW_TRANSLATOR_PACK_PACK_H
#define SW_TRANSLATOR_PACK_PACK_H

#include "translator/names/symbols.h"
#include "translator/rows.h"

struct sw_packer {
	struct sw_table_header header;
	SW_VECTOR(sw_u8) parts[SW_PARTS]; /* but for the spans and the strings */
	struct sw_span *spans;
	size_t span_count;
	struct sw_interner strings;
};

/* Starts with the object's identity and spans. */
void sw_packer_init(struct sw_packer *packer, struct sw_object *object);
void sw_packer_deinit(struct sw_packer *packer);

/* Adds elements to a part. */
void sw_pack(struct sw_packer *packer, enum sw_part part, const void *elements, size_t count);
void sw_pack_interned(struct sw_packer *packer, enum sw_part part, const struct sw_interner *all);
sw_u32 sw_packed_count(const struct sw_packer *packer, enum sw_part part);

/* The rows that hold within a span. Unless there are none, the last says that nothing is known. */
struct sw_slice {
	const struct sw_span *span;
	const struct sw_row *rows;
	size_t count;
};

struct sw_slice sw_slice_of(const sw_rows *rows, const struct sw_span *span);

/* A row, with its start counted from the span's. The first and the last may need clipping. */
SW_INLINE struct sw_row sw_slice_row(const struct sw_slice *slice, size_t index)
{
	struct sw_row row = slice->rows[index];

	row.start = row.start > slice->span->address ? row.start - slice->span->address : 0;
	return row.start < slice->span->size ? row : (struct sw_row){ .start = slice->span->size };
}

/* Returns null, or what is wrong. */
const char *sw_pack_rules(struct sw_packer *packer, const sw_rows *rows,
			  const struct sw_interner *rules);
void sw_pack_symbols(struct sw_packer *packer, const sw_named_ranges *symbols);
void sw_pack_lines(struct sw_packer *packer, const sw_rows *rows, const struct sw_interner *files);

/* Sets the result's bytes and size. Returns null, or what is wrong. */
const char *sw_packer_finish(struct sw_packer *packer, struct sw_translation *result);

#endif
