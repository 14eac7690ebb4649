/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/emit.h"

#include <stdbool.h>

#define LINE_BYTES 64
#define LONGEST_ESCAPE 4

/* `is_open` says that no digit follows, which would be read as part of a short escape. */
static char *put_byte(char *out, unsigned char byte, bool is_open)
{
	/* A question mark could start a trigraph. */
	if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
		*out++ = (char)byte;
		return out;
	}
	*out++ = '\\';
	if (!is_open || byte >= 0100)
		*out++ = (char)('0' + (byte >> 6));
	if (!is_open || byte >= 010)
		*out++ = (char)('0' + (byte >> 3 & 7));
	*out++ = (char)('0' + (byte & 7));
	return out;
}

void sw_emit_literal(FILE *out, const void *bytes, size_t size)
{
	const unsigned char *next = bytes;

	fputc('"', out);
	while (size) {
		char line[LINE_BYTES * LONGEST_ESCAPE], *end = line;

		for (unsigned i = 0; i < LINE_BYTES && size; i++, next++, size--)
			end = put_byte(end, *next, size == 1 || next[1] < '0' || next[1] > '9');
		fwrite(line, 1, (size_t)(end - line), out);
		if (size)
			fputs("\"\n\"", out);
	}
	fputc('"', out);
}

void sw_emit_table(FILE *out, const char *name, const void *bytes, size_t size)
{
	fprintf(out, "static const unsigned char %s[] __attribute__((aligned(8))) =\n", name);
	sw_emit_literal(out, bytes, size);
	fputs(";\n", out);
}
