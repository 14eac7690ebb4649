/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/text.h"

#include "util/memory.h"
#include "util/message.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool is_printable(uint32_t character)
{
	bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
	bool surrogate = character >= 0xd800 && character < 0xe000;

	return !control && !surrogate && character != 0xfffe && character != 0xffff &&
	       character <= 0x10ffff;
}

/* The size of the printable character that starts here, or 0. */
static unsigned printable_size(const unsigned char *bytes)
{
	static const uint32_t lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned size = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
	uint32_t character = *bytes & 0x7fU >> size;

	if (*bytes < 0x80)
		return is_printable(*bytes);
	if (*bytes < 0xc0 || *bytes >= 0xf8)
		return 0;
	for (unsigned i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		character = character << 6 | (bytes[i] & 0x3fU);
	}
	return character >= lowest[size] && is_printable(character) ? size : 0;
}

char *sw_printable(const char *text)
{
	char *copy = sw_calloc(strlen(text) + 1, strlen("\\xHH")), *end = copy;

	while (*text) {
		unsigned size = printable_size((const unsigned char *)text);

		if (size)
			end = mempcpy(end, text, size);
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
		text += size ? size : 1;
	}
	return copy;
}

/* Writes each character of `special` as the string at the same index. */
static void put_escaped(FILE *out, const char *text, const char *special,
			const char *const *escapes)
{
	char *printable = sw_printable(text);

	for (const char *rest = printable; *rest;) {
		size_t plain = strcspn(rest, special);

		fwrite(rest, 1, plain, out);
		rest += plain;
		if (*rest)
			fputs(escapes[strchr(special, *rest++) - special], out);
	}
	free(printable);
}

void sw_put_text(FILE *out, const char *text)
{
	char *printable = sw_printable(text);

	fputs(printable, out);
	free(printable);
}

void sw_put_xml(FILE *out, const char *text)
{
	put_escaped(out, text, "&<>\"", (const char *[]){ "&amp;", "&lt;", "&gt;", "&quot;" });
}

void sw_put_json(FILE *out, const char *text)
{
	if (!text) {
		fputs("null", out);
		return;
	}
	fputc('"', out);
	put_escaped(out, text, "\"\\", (const char *[]){ "\\\"", "\\\\" });
	fputc('"', out);
}

void sw_warn_printable(const char *format, ...)
{
	char text[SW_MESSAGE_SIZE], *printable;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	printable = sw_printable(text);
	sw_warn("%s", printable);
	free(printable);
}

bool sw_parse_number(const char *text, int base, uint64_t max, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno && *number <= max;
}
