/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind calls report: reads a trace, and passes its calls to one view. */
#include "calls/report/early_end.h"
#include "calls/report/nest.h"
#include "calls/report/views/views.h"
#include "cli/calls.h"
#include "cli/command.h"
#include "util/output.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct options {
	int form; /* the option's letter, or 0 for the tree */
	const char *file, *folder;
	sw_profile_writer *write; /* null for .json */
};

struct report {
	FILE *out;
	struct sw_names names;
	struct sw_stacks stacks;
	struct sw_threads threads;
	uint64_t gaps, lost;
	bool lacks_threads, lacks_modules;
};

static int parse_options(int argc, char **argv, struct options *options)
{
	static const struct option names[] = { { "table", no_argument, NULL, 't' },
					       { "stacks", no_argument, NULL, 's' },
					       { 0 } };
	const char *extension;
	int option;

	while ((option = sw_next_option(argc, argv, ":o:", names)) != -1) {
		if (option == '?')
			return SW_EXIT_USAGE;
		if (options->form)
			return sw_fail_usage("calls", "give only one of --table, --stacks and -o");
		options->form = option;
		options->file = option == 'o' ? optarg : NULL;
	}
	if (optind + 1 != argc)
		return sw_fail_usage("calls", "name one folder, which holds the trace");
	options->folder = argv[optind];
	if (!options->file)
		return SW_EXIT_OK;
	options->write = sw_profile_writer_for(options->file);
	extension = strrchr(options->file, '.');
	if (options->write || (extension && !strcmp(extension, ".json")))
		return SW_EXIT_OK;
	return sw_fail_usage("calls", "%s: the name must end in .json, " SW_PROFILE_EXTENSIONS,
			     options->file);
}

static struct sw_view *create_view(const struct options *options, struct report *report)
{
	if (options->write)
		return sw_profile_view(report->out, &report->names, options->write);
	if (options->file)
		return sw_json_view(report->out);
	if (options->form == 't')
		return sw_table_view(report->out);
	return options->form == 's' ? sw_stacks_view(report->out) : sw_tree_view(report->out);
}

static void take_gap(struct report *report, const struct sw_event *event)
{
	struct sw_threads *threads = &report->threads;

	report->gaps++;
	report->lost += event->lost_packets ? 0 : event->lost;
	if (event->end > threads->gaps_end)
		threads->gaps_end = event->end;
	if (threads->view->gap)
		threads->view->gap(threads->view, event);
}

static void take_call(struct report *report, const struct sw_event *event)
{
	report->lacks_threads |= !event->tid;
	if (event->detail == SW_DETAIL_STACK) {
		sw_nest_by_id(&report->threads, &report->stacks, event);
		return;
	}
	report->lacks_modules |= !sw_process_of(&report->threads, event)->modules.count;
	sw_nest_by_pairs(&report->threads, event);
}

static bool take_event(void *context, const struct sw_event *event)
{
	struct report *report = context;

	switch (event->kind) {
	case SW_EVENT_ENTRY:
	case SW_EVENT_EXIT:
		take_call(report, event);
		break;
	case SW_EVENT_GAP:
		take_gap(report, event);
		break;
	case SW_EVENT_NODES:
	case SW_EVENT_OBJECT:
		sw_stacks_define(&report->stacks, event);
		break;
	case SW_EVENT_LOAD:
	case SW_EVENT_BUILD_ID:
		sw_note_loading(&report->threads, event);
		break;
	case SW_EVENT_PROCESS_NAME:
		sw_process_of(&report->threads, event);
		break;
	}
	return !report->stacks.has_failed && !ferror_unlocked(report->out);
}

static void summarise(const struct report *report)
{
	const struct sw_threads *threads = &report->threads;

	if (report->gaps)
		sw_warn("the trace has %" PRIu64 " gaps, with at least %" PRIu64 " events lost",
			report->gaps, report->lost);
	if (threads->strays)
		sw_warn("the stack of %" PRIu64 " of %" PRIu64 " events is unknown",
			threads->strays, threads->events);
	if (threads->uncertain)
		sw_warn("the nesting of %" PRIu64 " of %" PRIu64 " events is uncertain",
			threads->uncertain, threads->events);
	if (report->lacks_threads)
		sw_warn("threads cannot be told apart: record with 'lttng add-context -u -t vpid -t vtid'");
	if (report->lacks_modules)
		sw_warn("some addresses have no names: record the events 'lttng_ust_statedump:*' too");
}

static bool read_trace(struct report *report, const struct options *options)
{
	struct sw_threads *threads = &report->threads;
	bool is_complete;

	report->stacks = (struct sw_stacks){ .folder = options->folder, .names = &report->names };
	*threads = (struct sw_threads){ .view = create_view(options, report),
					.names = &report->names };
	is_complete =
		sw_ctf_read(options->folder, take_event, report) && !report->stacks.has_failed;
	if (is_complete && !threads->events)
		is_complete = !sw_fail("%s: the trace has no calls; was the program built with "
				       "-finstrument-functions?",
				       options->folder);
	for (size_t i = 0; is_complete && i < threads->threads.count; i++)
		sw_abandon_calls(threads, threads->threads.items[i], 0, SW_ENDING_TRACE);
	if (is_complete && threads->has_overflowed)
		is_complete = !sw_fail("%s: the trace is damaged: its calls add up to centuries",
				       options->folder);
	threads->view->finish(threads->view, is_complete);
	if (is_complete)
		summarise(report);
	sw_threads_deinit(threads);
	sw_stacks_deinit(&report->stacks);
	sw_names_deinit(&report->names);
	return is_complete;
}

int sw_calls_report(int argc, char **argv)
{
	struct options options = { 0 };
	struct report report = { .out = stdout };
	int status = parse_options(argc, argv, &options);
	struct sw_output output = { 0 };

	if (status)
		return status;
	if (options.file && !sw_output_open(&output, options.file))
		return sw_fail("%s: %s", options.file, strerror(errno));
	if (options.file)
		report.out = output.stream;
	sw_prepare_for_early_end(options.folder, output.temporary);
	status = read_trace(&report, &options) ? SW_EXIT_OK : SW_EXIT_FAILURE;
	sw_forget_unfinished_file();
	if (options.file && status)
		sw_output_discard(&output);
	else if (options.file && !sw_output_commit(&output))
		return sw_fail("%s: %s", options.file, strerror(errno));
	return status;
}
