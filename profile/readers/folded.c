/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Each line is a stack and its weight. The first frame stands for the process. */
#include "profile/readers/readers.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define INLINED_SUFFIX "_[i]"
#define NOTE_PREFIX "[incomplete: "

struct folded_reader {
	struct sw_profile *profile;
	struct sw_interner frames;
	SW_VECTOR(uint32_t) locations; /* for each of those */
	size_t rounded;
};

/* The frames of one location: one, and then those that were inlined into it. */
static uint32_t add_location(struct sw_profile *profile, char *frames)
{
	enum sw_code_kind kind = SW_CODE_USER;
	struct sw_site site = { .count = 1 };
	bool inexact = false;

	for (const char *at = frames; (at = strchr(at, ';')); at++)
		site.count++;
	for (unsigned i = site.count; i--;) {
		char *name = strsep(&frames, ";");

		if (i + 1 < site.count)
			sw_cut_suffix(name, INLINED_SUFFIX);
		else if (sw_cut_suffix(name, "_[k]"))
			kind = SW_CODE_KERNEL;
		else if (sw_cut_suffix(name, "_[j]"))
			kind = SW_CODE_JIT;
		else if (!strncmp(name, NOTE_PREFIX, strlen(NOTE_PREFIX)))
			kind = SW_CODE_NOTE;
		inexact |= sw_cut_suffix(name, SW_INEXACT_SUFFIX);
		site.frames[i].function = name;
	}
	return sw_profile_add_location(profile, sw_profile_add_fileless_object(profile, "", kind),
				       0, inexact, &site);
}

static size_t size_of_location(const char *frames)
{
	const size_t tail = strlen(INLINED_SUFFIX);
	const char *end = strchrnul(frames, ';');

	for (unsigned count = 1; *end && count < SW_MAX_SITE_FRAMES; count++) {
		const char *next = strchrnul(end + 1, ';');

		if ((size_t)(next - end) <= tail + 1 ||
		    memcmp(next - tail, INLINED_SUFFIX, tail) != 0)
			break;
		end = next;
	}
	return (size_t)(end - frames);
}

static uint32_t add_stack(struct folded_reader *reader, char *frames)
{
	uint32_t stack = 0;

	while (frames && *frames) {
		const size_t size = size_of_location(frames);
		const uint32_t number = sw_intern(&reader->frames, frames, size);
		char *next = frames + size + (frames[size] != 0);

		frames[size] = 0;
		if (number == reader->locations.count)
			*SW_PUSH(reader->locations) =
				size ? add_location(reader->profile, frames) : 0;
		if (size)
			stack = sw_profile_add_call(reader->profile, stack,
						    reader->locations.items[number]);
		frames = next;
	}
	return stack;
}

/* Some tools write fractions. */
static bool parse_weight(struct folded_reader *reader, char *text, uint64_t *weight)
{
	const char *whole = strsep(&text, "."), *fraction = text ? text : "";

	if (!sw_parse_number(whole, 10, INT64_MAX, weight) ||
	    fraction[strspn(fraction, "0123456789")])
		return false;
	reader->rounded += fraction[strspn(fraction, "0")] != 0;
	*weight += *fraction >= '5';
	return true;
}

static char *before_blanks(const char *start, char *end)
{
	while (end > start && strchr(BLANKS, end[-1]))
		end--;
	return end;
}

/* Null, or what is wrong with it. */
static const char *read_line(struct folded_reader *reader, char *line)
{
	struct sw_sample_owner owner = { 0 };
	char *number = before_blanks(line, strchr(line, 0));
	uint64_t weight;

	*number = 0;
	while (number > line && !strchr(BLANKS, number[-1]))
		number--;
	if (!*line || (*line == '#' && !strchr(line, ';')))
		return NULL;
	if (number == line || !parse_weight(reader, number, &weight))
		return "does not end in a count, as folded stacks do";
	*before_blanks(line, number) = 0;
	owner.process = strsep(&line, ";");
	return sw_profile_add_sample(reader->profile, &owner, add_stack(reader, line), weight,
				     weight)
		       ? NULL
		       : "takes the total beyond what can be counted";
}

char *sw_read_folded(char *text, size_t size, const char *name, struct sw_profile *profile)
{
	struct folded_reader reader = { .profile = profile };
	const char *fault = NULL;
	size_t line = 0;

	if (strlen(text) != size)
		return sw_asprintf("it has a NUL byte at %zu, so it is damaged or no text",
				   strlen(text));
	profile->measure = "samples";
	/* Files that were joined with cat may have a mark each. */
	while (!fault && *text) {
		char *end = text + strcspn(text, "\r\n"), *next = end + (*end != 0);

		next += *end == '\r' && *next == '\n';
		*end = 0;
		if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			text += strlen(BYTE_ORDER_MARK);
		fault = read_line(&reader, text + strspn(text, BLANKS));
		text = next;
		line++;
	}
	if (!fault && reader.rounded)
		sw_warn_printable("%s: %zu weights were rounded to whole numbers", name,
				  reader.rounded);
	sw_interner_deinit(&reader.frames);
	free(reader.locations.items);
	return fault ? sw_asprintf("line %zu %s", line, fault) : NULL;
}
