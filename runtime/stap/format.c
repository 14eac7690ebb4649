/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "format.h"

#define SW_NUMBERS_SIZE sizeof("+0x0123456789abcdef/0x0123456789abcdef")

/* The pieces of a line, in order. */
struct sw_line {
	char address[sizeof("0x0123456789abcdef : ")];
	const char *symbol;
	char symbol_numbers[SW_NUMBERS_SIZE];
	const char *at, *source;
	char line[sizeof("??:4294967295")];
	const char *object;
	char object_numbers[SW_NUMBERS_SIZE];
};

static void sw_format_numbers(char *text, int flags, unsigned long offset, unsigned long size)
{
	if (flags & _STP_SYM_OFFSET)
		snprintf(text, SW_NUMBERS_SIZE, flags & _STP_SYM_SIZE ? "+0x%lx/0x%lx" : "+0x%lx",
			 offset, size);
}

static void sw_format_source(struct sw_line *line, int flags, const struct sw_symbol_info *info)
{
	if (!info->source)
		return;
	if (flags & _STP_SYM_FILENAME) {
		line->at = flags & _STP_SYM_SYMBOL ? " at " : "";
		line->source = info->source;
	}
	if (flags & _STP_SYM_LINENUMBER)
		snprintf(line->line, sizeof(line->line), flags & _STP_SYM_FILENAME ? ":%u" : "%u",
			 info->line);
}

static int sw_format_symbol(char *text, size_t size, unsigned long address, int flags,
			    const struct sw_symbol_info *info)
{
	struct sw_line line = { .symbol = "", .at = "", .source = "", .object = "" };
	const char *before = flags & _STP_SYM_PRE_SPACE ? " " : "";
	const char *mark =
		(flags & _STP_SYM_INEXACT) && (flags & _STP_SYM_SYMBOL) ? " (inexact)" : "";
	const char *after = flags & _STP_SYM_POST_SPACE ? " "
			    : flags & _STP_SYM_NEWLINE	? "\n"
							: "";
	bool named = (flags & _STP_SYM_SYMBOL) && info->symbol;
	bool bracket = (flags & _STP_SYM_MODULE) && info->object;

	if (bracket)
		line.object =
			flags & _STP_SYM_MODULE_BASENAME ? kbasename(info->object) : info->object;
	sw_format_source(&line, flags, info);
	if (named) {
		line.symbol = info->symbol;
		sw_format_numbers(line.symbol_numbers, flags, info->symbol_offset,
				  info->symbol_size);
	} else if (bracket) {
		sw_format_numbers(line.object_numbers, flags, info->object_offset,
				  info->object_size);
	} else if ((flags & _STP_SYM_OFFSET) && info->object) {
		line.symbol = kbasename(info->object);
		sw_format_numbers(line.symbol_numbers, flags, info->object_offset, 0);
	}
	if (flags & _STP_SYM_HEX_SYMBOL || !(*line.symbol || *line.source || *line.line))
		snprintf(line.address, sizeof(line.address), named ? "0x%lx : " : "0x%lx", address);

	/* One call, so that a full buffer is never flushed in the middle of a line. */
	if (bracket && !named)
		return _stp_snprintf(text, size, "%s%s [%s%s]%s%s%s%s%s", before, line.address,
				     line.object, line.object_numbers, line.at, line.source,
				     line.line, mark, after);
	return _stp_snprintf(text, size, "%s%s%s%s%s%s%s%s%s%s%s%s", before, line.address,
			     line.symbol, line.symbol_numbers, line.at, line.source, line.line,
			     bracket ? " [" : "", line.object, bracket ? "]" : "", mark, after);
}
