/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The internal command that a crashing program starts to symbolize its stack, which is not safe to
 * do in a signal handler. lib/crash/crash.h describes the input.
 */
#include "cli/command.h"
#include "lib/crash/crash.h"
#include "lib/stapwind.h"
#include "objfile/symbolizer.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct frame {
	uint64_t number, pc, flags, address;
	char *object; /* "BUILD-ID PATH" */
};

struct object {
	struct sw_symbolizer *symbolizer;
};

struct objects {
	struct sw_interner names;
	SW_VECTOR(struct object) by_number;
};

static bool parse_frame(char *line, struct frame *frame)
{
	uint64_t *numbers[] = { &frame->number, &frame->pc, &frame->flags, &frame->address };

	line[strcspn(line, "\n")] = 0;
	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		*numbers[i] = strtoull(line, &line, 16);
		if (*line++ != ' ')
			return false;
	}
	frame->object = line;
	return strchr(line, ' ');
}

/* Null for an address in no object. It cuts the text in two. */
static struct sw_symbolizer *find_symbolizer(struct objects *objects, char *object)
{
	char *path = strchr(object, ' ') + 1;
	uint32_t number;

	if (!*path)
		return NULL;
	number = sw_intern_text(&objects->names, object);
	path[-1] = 0;
	if (number == objects->by_number.count) {
		struct sw_wanted_object wanted = { path, *object == '-' ? NULL : object, NULL };

		SW_PUSH(objects->by_number)->symbolizer = sw_symbolizer_create(&wanted);
	}
	return objects->by_number.items[number].symbolizer;
}

/* In the form that `stapwind core` uses. Returns how many of the lines are inlined calls. */
static unsigned print_frame(FILE *out, struct objects *objects, const struct frame *frame)
{
	const char *path = strchr(frame->object, ' ') + 1;
	struct sw_symbolizer *symbolizer = find_symbolizer(objects, frame->object);
	struct sw_site site = { .count = 1, .frames = { { .function = "??" } } };

	if (symbolizer)
		sw_symbolize(symbolizer, frame->address - !(frame->flags & STAPWIND_FRAME_EXACT_PC),
			     &site);
	for (unsigned i = 0; i < site.count; i++) {
		fprintf(out, "#%-3" PRIu64 " 0x%016" PRIx64 " ", frame->number + i, frame->pc);
		sw_put_frame(out, &site.frames[i], i + 1 < site.count, path);
		fputs(frame->flags & STAPWIND_FRAME_INEXACT ? " (inexact)\n" : "\n", out);
	}
	return site.count - 1;
}

static int print_frames(FILE *out, struct objects *objects)
{
	struct frame frame;
	uint64_t expected = 0, inlined = 0;
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0) {
		if (!parse_frame(line, &frame)) {
			free(line);
			return sw_fail("standard input: not a list of frames");
		}
		if (frame.number > expected)
			fprintf(out, "... %" PRIu64 " frames left out\n", frame.number - expected);
		expected = frame.number + 1;
		frame.number += inlined;
		inlined += print_frame(out, objects, &frame);
	}
	free(line);
	return SW_EXIT_OK;
}

/* All or nothing: if this fails, the library prints the frames itself. */
static int run_naming(int argc, char **argv)
{
	struct objects objects = { 0 };
	char *text = NULL;
	size_t size = 0;
	FILE *out;
	int status;

	if (argc > 1)
		return sw_fail_usage(argv[0], "it takes no arguments");
	out = open_memstream(&text, &size);
	if (!out)
		return sw_fail("out of memory");
	status = print_frames(out, &objects);

	if (fclose(out))
		status = sw_fail("out of memory");
	if (!status)
		fwrite(text, 1, size, stdout);
	free(text);
	for (size_t i = 0; i < objects.by_number.count; i++)
		sw_symbolizer_destroy(objects.by_number.items[i].symbolizer);
	free(objects.by_number.items);
	sw_interner_deinit(&objects.names);
	return status;
}

static const struct sw_command naming_command = {
	.name = SW_NAMING_COMMAND,
	.usage = "<FRAMES\n\nInternal: libstapwind runs it to report a crash.",
	.run = run_naming,
};
SW_REGISTER_COMMAND(naming_command);
