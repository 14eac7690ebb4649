/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Stores numbers and short texts, where printf would take many times as long as the walk. */
#ifndef SW_TEXT_PUT_H
#define SW_TEXT_PUT_H

#include <linux/string.h>

#define SW_HEX_SIZE (sizeof("0x") + 2 * sizeof(long))

/* Of "0x%lx". */
static __always_inline unsigned sw_hex_length(unsigned long value)
{
	return 3 + __fls(value | 1) / 4;
}

#define SW_HEX_ROW(high)                                                                      \
	high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7" high "8" high \
	     "9" high "a" high "b" high "c" high "d" high "e" high "f"

/* Two digits at a time, from the last. An odd number's extra zero is overwritten by the prefix. */
static __always_inline char *sw_put_hex(char *next, unsigned long value)
{
	/* clang-format off */
	static const char pairs[] =
		SW_HEX_ROW("0") SW_HEX_ROW("1") SW_HEX_ROW("2") SW_HEX_ROW("3")
		SW_HEX_ROW("4") SW_HEX_ROW("5") SW_HEX_ROW("6") SW_HEX_ROW("7")
		SW_HEX_ROW("8") SW_HEX_ROW("9") SW_HEX_ROW("a") SW_HEX_ROW("b")
		SW_HEX_ROW("c") SW_HEX_ROW("d") SW_HEX_ROW("e") SW_HEX_ROW("f");
	/* clang-format on */
	char *const after = next + sw_hex_length(value), *digits = after;

	do {
		digits -= 2;
		__builtin_memcpy(digits, pairs + 2UL * (u8)value, 2);
	} while (value >>= 8);
	__builtin_memcpy(next, "0x", 2);
	return after;
}

/* A word at a time, of which the last overlaps. For so few bytes that is quicker than memcpy. */
static __always_inline char *sw_put_bytes(char *next, const char *bytes, size_t length)
{
	if (unlikely(length < sizeof(u64)))
		return memcpy(next, bytes, length) + length;
	for (size_t done = 0; done < length - sizeof(u64); done += sizeof(u64))
		__builtin_memcpy(next + done, bytes + done, sizeof(u64));
	__builtin_memcpy(next + length - sizeof(u64), bytes + length - sizeof(u64), sizeof(u64));
	return next + length;
}

/* These two cut the text at `last`, the place for the final NUL. */
static noinline char *sw_put_string(char *next, char *last, const char *string)
{
	const ssize_t length = strscpy(next, string, last - next + 1);

	return length < 0 ? last : next + length;
}

static noinline char *sw_put_hex_after(char *next, char *last, char mark, unsigned long value)
{
	if (last - next < (long)SW_HEX_SIZE)
		return next;
	*next = mark;
	return sw_put_hex(next + 1, value);
}

#endif
