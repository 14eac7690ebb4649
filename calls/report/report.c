/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/report.h"

#include "calls/format.h"
#include "calls/report/early_end.h"
#include "calls/report/nest.h"
#include "util/message.h"
#include "util/output.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct report {
	FILE *out;
	struct sw_names names;
	struct sw_stacks stacks;
	struct sw_threads threads;
	uint64_t gaps, lost;
	bool lacks_threads, lacks_modules;
};

static struct sw_view *create_view(const struct sw_report_request *request, struct report *report)
{
	switch (request->form) {
	case SW_REPORT_TABLE:
		return sw_table_view(report->out);
	case SW_REPORT_STACKS:
		return sw_stacks_view(report->out);
	case SW_REPORT_JSON:
		return sw_json_view(report->out);
	case SW_REPORT_PROFILE:
		return sw_profile_view(report->out, &report->names, request->write);
	default:
		return sw_tree_view(report->out);
	}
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
	case SW_EVENT_FULL_TREE:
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

static void warn_of_full_tree(uint64_t capacity)
{
	if (capacity < SW_CALLS_NODE_MASK)
		sw_warn("the tree of stacks filled up at %" PRIu64
			" nodes: set " SW_CALLS_CAPACITY_VARIABLE
			" higher (at most %llu), or record with --fast",
			capacity, SW_CALLS_NODE_MASK);
	else
		sw_warn("the tree of stacks filled up, with " SW_CALLS_CAPACITY_VARIABLE
			" at its highest: record with --fast");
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
	if (threads->strays && report->stacks.full_capacity)
		warn_of_full_tree(report->stacks.full_capacity);
	if (threads->uncertain)
		sw_warn("the nesting of %" PRIu64 " of %" PRIu64 " events is uncertain",
			threads->uncertain, threads->events);
	if (report->lacks_threads)
		sw_warn("threads cannot be told apart: record with 'lttng add-context -u -t vpid -t vtid'");
	if (report->lacks_modules)
		sw_warn("some addresses have no names: record the events 'lttng_ust_statedump:*' too");
}

static bool read_trace(struct report *report, const struct sw_report_request *request)
{
	struct sw_threads *threads = &report->threads;
	bool is_complete;

	report->stacks = (struct sw_stacks){ .folder = request->folder, .names = &report->names };
	*threads = (struct sw_threads){ .view = sw_filter_view(create_view(request, report),
							       request->filter),
					.names = &report->names };
	is_complete =
		sw_ctf_read(request->folder, take_event, report) && !report->stacks.has_failed;
	if (is_complete && !threads->events)
		is_complete = !sw_fail("%s: the trace has no calls; was the program built with "
				       "-finstrument-functions?",
				       request->folder);
	for (size_t i = 0; is_complete && i < threads->threads.count; i++)
		sw_abandon_calls(threads, threads->threads.items[i], 0, SW_ENDING_TRACE);
	if (is_complete && threads->has_overflowed)
		is_complete = !sw_fail("%s: the trace is damaged: its calls add up to centuries",
				       request->folder);
	threads->view->finish(threads->view, is_complete);
	if (is_complete)
		summarise(report);
	sw_threads_deinit(threads);
	sw_stacks_deinit(&report->stacks);
	sw_names_deinit(&report->names);
	return is_complete;
}

bool sw_report_calls(const struct sw_report_request *request)
{
	struct report report = { .out = stdout };
	struct sw_output output = { 0 };
	bool is_complete;

	if (request->file && !sw_output_open(&output, request->file))
		return !sw_fail("%s: %s", request->file, strerror(errno));
	if (request->file)
		report.out = output.stream;
	sw_prepare_for_early_end(request->folder, output.temporary);
	is_complete = read_trace(&report, request);
	sw_forget_unfinished_file();
	if (request->file && !is_complete)
		sw_output_discard(&output);
	else if (request->file && !sw_output_commit(&output))
		return !sw_fail("%s: %s", request->file, strerror(errno));
	return is_complete;
}
