/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/stap_symbols.h"

#include <stdlib.h>
#include <string.h>

enum region { ORDINARY, RAW_DATA, WITHOUT_RAW_DATA, SYMBOLS, OBJECT };

struct reader {
	enum region region, outer;
	char *name;
};

static bool starts_with(const char *line, const char *prefix)
{
	return !strncmp(line, prefix, strlen(prefix));
}

/* stap escapes only quotes and backslashes. */
static char *quoted_value(const char *line)
{
	const char *next = strchr(line, '"');
	char *value = sw_calloc(strlen(line) + 1, 1), *end = value;

	while (next && *++next && *next != '"') {
		if (*next == '\\' && next[1])
			next++;
		*end++ = *next;
	}
	return value;
}

static void add_object(struct sw_stap_objects *objects, const char *name, char *path)
{
	for (size_t i = 0; i < objects->list.count; i++) {
		if (!strcmp(objects->list.items[i].path, path)) {
			free(path);
			return;
		}
	}
	*SW_PUSH(objects->list) = (struct sw_stap_object){ sw_asprintf("%s", name), path };
}

static void note_object_line(struct reader *reader, const char *line,
			     struct sw_stap_objects *objects)
{
	if (starts_with(line, ".name = ")) {
		free(reader->name);
		reader->name = quoted_value(line);
	} else if (starts_with(line, ".path = ") && reader->name) {
		add_object(objects, reader->name, quoted_value(line));
	}
}

/* stap wraps raw data in #if blocks. Drop those, but keep the #else branch where there is one. */
static bool is_kept(struct reader *reader, const char *line)
{
	if (starts_with(line, "#if defined(STP_USE_DWARF_UNWINDER)") ||
	    starts_with(line, "#if defined(STP_NEED_LINE_DATA)")) {
		reader->outer = reader->region;
		reader->region = RAW_DATA;
		return false;
	}
	if (reader->region == RAW_DATA || reader->region == WITHOUT_RAW_DATA) {
		if (starts_with(line, "#else"))
			reader->region = WITHOUT_RAW_DATA;
		else if (starts_with(line, "#endif"))
			reader->region = reader->outer;
		return reader->region == WITHOUT_RAW_DATA && *line != '#';
	}
	if (starts_with(line, "};"))
		reader->region = ORDINARY;
	else if (reader->region == SYMBOLS)
		return false;
	else if (starts_with(line, "static struct _stp_symbol "))
		reader->region = SYMBOLS;
	else if (starts_with(line, "static struct _stp_module "))
		reader->region = OBJECT;
	return !starts_with(line, ".num_symbols = ");
}

void sw_strip_stap_symbols(FILE *in, FILE *out, struct sw_stap_objects *objects)
{
	struct reader reader = { ORDINARY, ORDINARY, NULL };
	size_t capacity = 0;
	char *line = NULL;

	while (getline(&line, &capacity, in) > 0) {
		if (is_kept(&reader, line))
			fputs(line, out);
		if (reader.region == OBJECT)
			note_object_line(&reader, line, objects);
	}
	free(reader.name);
	free(line);
}

void sw_stap_objects_deinit(struct sw_stap_objects *objects)
{
	for (size_t i = 0; i < objects->list.count; i++) {
		free(objects->list.items[i].name);
		free(objects->list.items[i].path);
	}
	free(objects->list.items);
}
