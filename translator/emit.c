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
};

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

void sw_emit_literal(FILE *out, const void *bytes, size_t size)
{
	struct spelling spellings[2][256];
	const unsigned char *in = bytes;
	char buffer[BUFFER_SIZE + LONGEST_ESCAPE + sizeof(LINE_BREAK)] = "\"";
	size_t used = 1;

	for (unsigned i = 0; i < 2 * 256; i++)
		spellings[i / 256][i % 256] = spell(i % 256, i / 256);
	for (size_t i = 0; i < size; i++) {
		unsigned next = in[i + 1 < size ? i + 1 : i];
		const struct spelling *spelling = &spellings[next - '0' < 10][in[i]];

		if (i && i % LINE_BYTES == 0)
			used = (size_t)(stpcpy(buffer + used, LINE_BREAK) - buffer);
		memcpy(buffer + used, spelling->text, LONGEST_ESCAPE);
		used += spelling->length;
		if (used >= BUFFER_SIZE) {
			fwrite(buffer, 1, used, out);
			used = 0;
		}
	}
	buffer[used++] = '"';
	fwrite(buffer, 1, used, out);
}

void sw_emit_table(FILE *out, const char *name, const void *bytes, size_t size)
{
	fprintf(out, "static const unsigned char %s[] __attribute__((aligned(8))) =\n", name);
	sw_emit_literal(out, bytes, size);
	fputs(";\n", out);
}
