/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Trace Events, which Perfetto and Chromium read. */
#include "calls/report/views/views.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct json_view {
	struct sw_view view;
	FILE *out;
	bool has_events;
};

/* Leaves the event open at its arguments. `thread` may be null. */
static FILE *start_event(struct sw_view *view, char phase, const char *name, uint64_t time,
			 const struct sw_traced_thread *thread)
{
	struct json_view *json = (struct json_view *)view;

	fprintf(json->out, "%s{\"ph\":\"%c\",\"name\":", json->has_events ? ",\n" : "", phase);
	json->has_events = true;
	sw_put_json(json->out, name);
	fprintf(json->out,
		",\"ts\":%" PRIu64 ".%03" PRIu64 ",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64
		"%s,\"args\":{",
		time / 1000, time % 1000, thread ? thread->pid : 0, thread ? thread->tid : 0,
		thread ? "" : ",\"s\":\"g\"");
	return json->out;
}

static void open_call(struct sw_view *view, struct sw_traced_thread *thread)
{
	const struct sw_open_call *call = sw_innermost(thread);
	const bool flags[] = { !call->is_entered, call->is_inlined, call->is_uncertain };
	const char *const names[] = { "on the stack", "inlined", "nesting uncertain" }, *comma = "";
	FILE *out;

	if (!thread->is_introduced && thread->process->name) {
		out = start_event(view, 'M', "process_name", call->start, thread);
		fputs("\"name\":", out);
		sw_put_json(out, thread->process->name);
		fputs("}}", out);
	}
	thread->is_introduced = true;
	out = start_event(view, 'B', call->function->name, call->start, thread);
	for (size_t i = 0; i < sizeof(flags); i++)
		if (flags[i]) {
			fprintf(out, "%s\"%s\":true", comma, names[i]);
			comma = ",";
		}
	fputs("}}", out);
}

static void close_call(struct sw_view *view, struct sw_traced_thread *thread, uint64_t time,
		       enum sw_ending ending)
{
	const struct sw_open_call *call = sw_innermost(thread);
	FILE *out = start_event(view, 'E', call->function->name, time, thread);

	if (sw_ending_text(call, ending))
		fprintf(out, "\"ending\":\"%s\"", sw_ending_text(call, ending));
	fputs("}}", out);
}

static void put_stray(struct sw_view *view, struct sw_traced_thread *thread,
		      const struct sw_event *event, const struct sw_function *function)
{
	FILE *out = start_event(view, 'i', "stack unknown", event->time, thread);

	fputs(event->kind == SW_EVENT_ENTRY ? "\"entry\":" : "\"exit\":", out);
	sw_put_json(out, function ? function->name : NULL);
	fputs("}}", out);
}

static void put_gap(struct sw_view *view, const struct sw_event *event)
{
	fprintf(start_event(view, 'i', "gap", event->time, NULL), "\"%s lost\":%" PRIu64 "}}",
		event->lost_packets ? "packets" : "events", event->lost);
}

static void finish(struct sw_view *view, bool is_complete)
{
	if (is_complete)
		fputs("\n]}\n", ((struct json_view *)view)->out);
	free(view);
}

struct sw_view *sw_json_view(FILE *out)
{
	const struct json_view json = { .view = { .open = open_call,
						  .close = close_call,
						  .stray = put_stray,
						  .gap = put_gap,
						  .finish = finish },
					.out = out };

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
	return sw_duplicate(&json, sizeof(json));
}
