/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/emit.h"

#include <stdbool.h>
#include <string.h>

#define LINE_BYTES 64
#define LINE_BREAK "\"\n\""
#define LONGEST_ESCAPE 4
#define BUFFER_SIZE 65536

struct spelling {
	char text[LONGEST_ESCAPE + 1];
	unsigned char length;
} __attribute__((aligned(8))); /* an index then needs no multiplication */

/* A digit that follows would be read as part of a short escape. '?' could start a trigraph. */
static struct spelling spell(unsigned byte, bool before_digit)
{
	struct spelling spelling = { { (char)byte }, 1 };

	if (byte < ' ' || byte > '~' || strchr("\"\\?", (int)byte))
		spelling.length =
			(unsigned char)snprintf(spelling.text, sizeof(spelling.text), "\\%0*o",
						before_digit ? 3 : 1, byte & 0377);
	return spelling;
}

static char *append(char *end, const struct spelling *spelling)
{
	memcpy(end, spelling->text, LONGEST_ESCAPE);
	return end + spelling->length;
}

void sw_emit_literal(FILE *out, const void *bytes, size_t size)
{
	struct spelling spellings[2][256];
	const struct spelling *before[256]; /* the spellings to use in front of each byte */
	const unsigned char *in = bytes;
	char buffer[BUFFER_SIZE + (size_t)LINE_BYTES * LONGEST_ESCAPE + sizeof(LINE_BREAK)],
		*end = buffer;

	for (unsigned byte = 0; byte < 256; byte++) {
		spellings[false][byte] = spell(byte, false);
		spellings[true][byte] = spell(byte, true);
		before[byte] = spellings[byte - '0' < 10];
	}
	*end++ = '"';
	for (size_t line = 0; line < size; line += LINE_BYTES) {
		bool is_last = size - line <= LINE_BYTES;
		size_t stop = is_last ? size - 1 : line + LINE_BYTES;

		for (size_t i = line; i < stop; i++)
			end = append(end, &before[in[i + 1]][in[i]]);
		end = is_last ? append(end, &spellings[false][in[stop]]) : stpcpy(end, LINE_BREAK);
		if (end - buffer >= BUFFER_SIZE) {
			fwrite(buffer, 1, (size_t)(end - buffer), out);
			end = buffer;
		}
	}
	*end++ = '"';
	fwrite(buffer, 1, (size_t)(end - buffer), out);
}

void sw_emit_table(FILE *out, const char *name, const void *bytes, size_t size)
{
	fprintf(out, "static const unsigned char %s[] __attribute__((aligned(8))) =\n", name);
	sw_emit_literal(out, bytes, size);
	fputs(";\n", out);
}
