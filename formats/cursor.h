/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A cursor is a position in a run of bytes that knows where they end. All untrusted bytes are read
 * through one, so that bounds are checked in one place. A read that would pass the end gives 0,
 * empties the cursor and sets `failed` for good. So a run of reads needs only one check, before any
 * of the values is used.
 */
#ifndef SW_FORMATS_CURSOR_H
#define SW_FORMATS_CURSOR_H

#include "../runtime/unwind/base.h"

#define SW_LEB128_MAX_SIZE 16 /* ten bytes hold any number; linkers may pad */

struct sw_cursor {
	const sw_u8 *next;
	const sw_u8 *end;
	sw_bool failed;
};

SW_INLINE struct sw_cursor sw_cursor_over(const void *bytes, sw_size size)
{
	const sw_u8 *start = bytes;

	return (struct sw_cursor){ .next = start, .end = size ? start + size : start };
}

SW_INLINE sw_size sw_cursor_left(const struct sw_cursor *cursor)
{
	return (sw_size)(cursor->end - cursor->next);
}

SW_INLINE void sw_cursor_fail(struct sw_cursor *cursor)
{
	cursor->next = cursor->end;
	cursor->failed = 1;
}

SW_INLINE sw_bool sw_cursor_skip(struct sw_cursor *cursor, sw_u64 size)
{
	if (SW_UNLIKELY(size > sw_cursor_left(cursor)))
		sw_cursor_fail(cursor);
	else if (size)
		cursor->next += size;
	return !cursor->failed;
}

/* A cursor over the bytes from `offset` on. */
SW_INLINE struct sw_cursor sw_cursor_at(const void *bytes, sw_size size, sw_u64 offset)
{
	struct sw_cursor cursor = sw_cursor_over(bytes, size);

	sw_cursor_skip(&cursor, offset);
	return cursor;
}

/* Splits off the next `size` bytes. If there are fewer, both cursors fail. */
SW_INLINE struct sw_cursor sw_cursor_take(struct sw_cursor *cursor, sw_u64 size)
{
	struct sw_cursor part = *cursor;

	if (!sw_cursor_skip(cursor, size))
		return *cursor;
	part.end = cursor->next;
	return part;
}

/* A little-endian number of 1 to 8 bytes. */
SW_INLINE sw_u64 sw_cursor_unsigned(struct sw_cursor *cursor, unsigned size)
{
	const sw_u8 *bytes = cursor->next;
	sw_u64 value = 0;

	if (SW_UNLIKELY(size > sw_cursor_left(cursor))) {
		sw_cursor_fail(cursor);
		return 0;
	}
	cursor->next += size;
	if (size == 4) /* spelt out, so that compilers make one load of it */
		return bytes[0] | (sw_u32)bytes[1] << 8 | (sw_u32)bytes[2] << 16 |
		       (sw_u32)bytes[3] << 24;
	while (size--)
		value = value << 8 | bytes[size];
	return value;
}

SW_INLINE sw_s64 sw_cursor_signed(struct sw_cursor *cursor, unsigned size)
{
	sw_u64 sign = 1ULL << ((8 * size - 1) & 63);

	return (sw_s64)((sw_cursor_unsigned(cursor, size) ^ sign) - sign);
}

SW_INLINE sw_u8 sw_cursor_u8(struct sw_cursor *cursor)
{
	return (sw_u8)sw_cursor_unsigned(cursor, 1);
}

SW_INLINE sw_u16 sw_cursor_u16(struct sw_cursor *cursor)
{
	return (sw_u16)sw_cursor_unsigned(cursor, 2);
}

SW_INLINE sw_u64 sw_cursor_u64(struct sw_cursor *cursor)
{
	return sw_cursor_unsigned(cursor, 8);
}

SW_INLINE sw_u32 sw_cursor_u32(struct sw_cursor *cursor)
{
	return (sw_u32)sw_cursor_unsigned(cursor, 4);
}

SW_INLINE sw_u64 sw_cursor_leb128(struct sw_cursor *cursor, sw_bool is_signed)
{
	sw_u64 value = 0;

	for (unsigned shift = 0; shift < 7 * SW_LEB128_MAX_SIZE && cursor->next < cursor->end;) {
		sw_u8 byte = *cursor->next++;

		if (shift < 64)
			value |= (sw_u64)(byte & 0x7f) << shift;
		shift += 7;
		if (byte & 0x80)
			continue;
		return is_signed && (byte & 0x40) && shift < 64 ? value | ~0ULL << shift : value;
	}
	sw_cursor_fail(cursor);
	return 0;
}

SW_INLINE sw_u64 sw_cursor_uleb(struct sw_cursor *cursor)
{
	return sw_cursor_leb128(cursor, 0);
}

SW_INLINE sw_s64 sw_cursor_sleb(struct sw_cursor *cursor)
{
	return (sw_s64)sw_cursor_leb128(cursor, 1);
}

/* A string that ends within the cursor, or "". */
SW_INLINE const char *sw_cursor_string(struct sw_cursor *cursor)
{
	const char *start = (const char *)cursor->next;

	while (cursor->next < cursor->end)
		if (!*cursor->next++)
			return start;
	sw_cursor_fail(cursor);
	return "";
}

/* Splits off a DWARF unit by its initial length. *offset_size becomes 4 or, in 64-bit DWARF, 8. */
SW_INLINE struct sw_cursor sw_cursor_dwarf_unit(struct sw_cursor *cursor, unsigned *offset_size)
{
	sw_u64 length = sw_cursor_u32(cursor);

	*offset_size = length == 0xffffffff ? 8 : 4;
	if (*offset_size == 8)
		length = sw_cursor_unsigned(cursor, 8);
	return sw_cursor_take(cursor, length);
}

#endif
