/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "interpreter.h"

#define SW_LONGEST_CHARACTER 4
#define SW_CHARACTERS_AT_ONCE 16

static unsigned sw_put_utf8(sw_u32 character, char *out)
{
	const unsigned size = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;

	/* A file name's byte that was no UTF-8 is kept as one of the last 128 low surrogates. */
	if (character < 0x80 || character - 0xdc80 < 0x80) {
		*out = (char)character;
		return 1;
	}
	for (unsigned i = size; --i; character >>= 6)
		out[i] = (char)(0x80 | (character & 0x3f));
	*out = (char)(0xf00 >> size | (character & 0x7fU >> size));
	return size;
}

static unsigned sw_convert_text(struct sw_memory *memory, const struct sw_remote_text *text,
				char *out)
{
	_Alignas(8) sw_u8 bytes[SW_CHARACTERS_AT_ONCE * SW_LONGEST_CHARACTER];
	unsigned size = 0;

	for (sw_u32 i = 0; i < text->length && size + SW_LONGEST_CHARACTER < SW_TEXT_ROOM - 8;
	     i++) {
		const sw_u32 left = text->length - i,
			     place = i % SW_CHARACTERS_AT_ONCE * text->width;
		sw_u32 character = 0;

		if (!place &&
		    !sw_read_remote(memory, text->address + (sw_addr)i * text->width, bytes,
				    (left < SW_CHARACTERS_AT_ONCE ? left : SW_CHARACTERS_AT_ONCE) *
					    text->width))
			return 0;
		for (unsigned byte = text->width; byte--;)
			character = character << 8 | bytes[place + byte];
		size += sw_put_utf8(character, out + size);
	}
	return size;
}

SW_API unsigned sw_read_remote_text(struct sw_memory *memory, const struct sw_remote_text *text,
				    char *out)
{
	const sw_u64 zeroes = 0;
	unsigned size = text->length < SW_TEXT_ROOM - 8 ? text->length : SW_TEXT_ROOM - 8;

	if (text->width != SW_ASCII_WIDTH)
		size = sw_convert_text(memory, text, out);
	else if (!sw_read_remote(memory, text->address, out, SW_WHOLE_WORDS(size)))
		size = 0;
	__builtin_memcpy(out + size, &zeroes, sizeof(zeroes));
	return size;
}
