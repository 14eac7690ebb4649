/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/draft.h"

#include "cli/catch/interpreted.h"
#include "snapshot/live/image.h"
#include "lib/crash/crash.h"
#include "lib/stapwind.h"
#include "objfile/jit_names.h"
#include "objfile/symbolizer.h"
#include "util/intern.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct frame {
	uint64_t number, pc, flags, address;
	char *object; /* "BUILD-ID PATH" */
};

struct object {
	char *name;
	struct sw_symbolizer *symbolizer;
	bool is_from_memory;
};

struct report {
	FILE *out;
	struct sw_live_process process;
	struct sw_jit_names jit;
	struct sw_crashed_thread thread;
	struct sw_interner object_keys;
	SW_VECTOR(struct object) objects;
	uint64_t next_number; /* of the draft's next frame, unless some are left out */
	uint64_t added;	      /* lines so far that are inlined calls, or Python's */
};

static bool parse_frame(char *line, struct frame *frame)
{
	uint64_t *numbers[] = { &frame->number, &frame->pc, &frame->flags, &frame->address };

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		*numbers[i] = strtoull(line, &line, 16);
		if (*line++ != ' ')
			return false;
	}
	frame->object = line;
	return strchr(line, ' ');
}

/* The one at the pc may hold a copy of the code. But after chroot, the program's paths differ. */
static struct sw_live_mapping mapping_of(const struct sw_live_process *process, char *path,
					 uint64_t pc)
{
	const struct sw_live_mapping *at_pc = sw_live_mapping_at(process, pc);

	if (at_pc && !strcmp(at_pc->path, path))
		return *at_pc;
	for (size_t i = 0; i < process->mappings.count; i++)
		if (!strcmp(process->mappings.items[i].path, path))
			return process->mappings.items[i];
	return at_pc && *at_pc->path == '/' ? *at_pc : (struct sw_live_mapping){ .path = path };
}

static void read_from_memory(const struct sw_live_process *process,
			     const struct sw_live_mapping *mapping, struct object *object)
{
	int image = sw_live_image(process, mapping);
	char *path;

	if (image < 0)
		return;
	path = sw_path_of_descriptor(image);
	sw_symbolizer_destroy(object->symbolizer);
	object->symbolizer = sw_symbolizer_create_for_file(object->name, path, NULL);
	object->is_from_memory = true;
	free(path);
	close(image);
}

static struct object open_object(const struct sw_live_process *process, char *path,
				 const char *build_id, uint64_t pc)
{
	const struct sw_live_mapping mapping = mapping_of(process, path, pc);
	char *file = process->id ? sw_live_file(process, &mapping, build_id) : NULL;
	struct object object = { .name = sw_path_without_deleted(path) };

	if (!file && process->id && build_id)
		object.symbolizer = sw_symbolizer_create(
			&(struct sw_wanted_object){ object.name, build_id, NULL });
	else
		object.symbolizer = sw_symbolizer_create_for_file(
			object.name, file,
			file && !strcmp(file, mapping.path) ? NULL : process->root);
	if (sw_symbolizer_problem(object.symbolizer))
		read_from_memory(process, &mapping, &object);
	free(file);
	return object;
}

/* Null for an address in no object. It cuts frame->object in two. */
static const struct object *object_of(struct report *report, const struct frame *frame, uint64_t pc)
{
	char *build_id = frame->object, *path = strchr(build_id, ' ') + 1;
	uint64_t address;
	uint32_t number;

	if (!*path)
		return NULL;
	number = sw_intern_text(&report->object_keys, frame->object);
	path[-1] = 0;
	if (number < report->objects.count)
		return &report->objects.items[number];
	*SW_PUSH(report->objects) =
		open_object(&report->process, path, *build_id == '-' ? NULL : build_id, pc);
	if (report->process.id && sw_symbolizer_symbol(report->objects.items[number].symbolizer,
						       SW_PYTHON_LOOP, &address))
		sw_read_crashed_thread(&report->thread, report->process.id);
	return &report->objects.items[number];
}

/* In the form that `stapwind core` uses. */
static void print_frame(struct report *report, const struct frame *frame)
{
	const bool is_return = !(frame->flags & STAPWIND_FRAME_EXACT_PC);
	const struct object *object = object_of(report, frame, frame->pc - is_return);
	const char *jit_name = sw_jit_name(&report->jit, frame->pc - is_return, 0);
	struct sw_site site = { .count = 1,
				.frames = { { .function = jit_name ? jit_name : "??" } } };

	if (frame->number > report->next_number)
		fprintf(report->out, "... %" PRIu64 " frames left out\n",
			frame->number - report->next_number);
	report->next_number = frame->number + 1;
	report->added += sw_print_interpreted_frames(&report->thread, frame->number, frame->pc,
						     frame->number + report->added, report->out);
	if (object)
		sw_symbolize(object->symbolizer, frame->address - is_return, &site);
	for (unsigned i = 0; i < site.count; i++) {
		fprintf(report->out, "#%-3" PRIu64 " 0x%016" PRIx64 " ",
			frame->number + report->added + i, frame->pc);
		sw_put_frame(report->out, &site.frames[i], i + 1 < site.count,
			     object ? object->name : NULL);
		fputs(frame->flags & STAPWIND_FRAME_INEXACT ? " (inexact)\n" : "\n", report->out);
	}
	report->added += site.count - 1;
}

static bool take_line(struct report *report, char *line)
{
	struct frame frame;

	line[strcspn(line, "\n")] = 0;
	if (*line == *SW_DRAFT_PROCESS) {
		const uint64_t pid = strtoull(line + 1, &line, 16);

		if (report->process.id)
			sw_read_live_perf_map(&report->jit, &report->process, (long)pid);
		sw_read_live_jitdumps(&report->jit, &report->process);
	}
	if (*line == *SW_DRAFT_TEXT) {
		sw_put_text(report->out, line + 1);
		putc('\n', report->out);
	} else if (*line == *SW_DRAFT_THREAD) {
		sw_parse_crashed_thread(&report->thread, line + 1);
	} else if (parse_frame(line, &frame)) {
		print_frame(report, &frame);
	} else {
		return false;
	}
	return true;
}

static void explain_missing_names(const struct report *report)
{
	if (!report->process.id) {
		fputs("No names: looking them up failed, or took too long\n", report->out);
		return;
	}
	if (report->thread.interpreted.status > SW_STOP_COMPLETE)
		fprintf(report->out, "Python's frames are missing: %s\n",
			sw_stop_text(report->thread.interpreted.status));
	for (size_t i = 0; i < report->objects.count; i++) {
		const struct object *object = &report->objects.items[i];

		/* The vDSO has no file to miss. */
		if (*object->name == '[' ||
		    (!object->is_from_memory && !sw_symbolizer_problem(object->symbolizer)))
			continue;
		fputs(object->is_from_memory ? "Only exported names from " : "No names from ",
		      report->out);
		sw_put_text(report->out, object->name);
		fputs(": the file is gone, replaced or unreadable\n", report->out);
	}
}

bool sw_complete_draft(FILE *draft, pid_t author, FILE *out)
{
	struct report report = { .out = out };
	bool is_draft = true;
	char *line = NULL;
	size_t size = 0;

	sw_live_process_init(&report.process, author);
	while (is_draft && getline(&line, &size, draft) > 0)
		is_draft = take_line(&report, line);
	explain_missing_names(&report);
	for (size_t i = 0; i < report.objects.count; i++) {
		sw_symbolizer_destroy(report.objects.items[i].symbolizer);
		free(report.objects.items[i].name);
	}
	free(line);
	free(report.objects.items);
	sw_interner_deinit(&report.object_keys);
	sw_jit_names_deinit(&report.jit);
	sw_crashed_thread_deinit(&report.thread);
	sw_live_process_deinit(&report.process);
	return is_draft;
}
