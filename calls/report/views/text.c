/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The indented call tree, and the list of events with their stacks. */
#include "calls/report/views/views.h"

#include <inttypes.h>
#include <stdlib.h>

#define NANOSECONDS 1000000000U
/* Deeper calls show their depth as a number, or the output would grow with its square. */
#define MAX_INDENT 100

struct text_view {
	struct sw_view view;
	FILE *out;
	bool has_heading;
	/* A call is held back until the next event, so that a leaf takes one line. */
	const struct sw_traced_thread *pending;
	struct sw_open_call pending_call;
	size_t pending_depth;
};

const char *sw_duration_text(uint64_t nanoseconds, char text[SW_DURATION_SIZE])
{
	static const char *const units[] = { "us", "ms", "s " };
	size_t unit = 0;

	for (; nanoseconds >= 1000000 && unit < 2; unit++)
		nanoseconds /= 1000;
	snprintf(text, SW_DURATION_SIZE, "%" PRIu64 ".%03" PRIu64 " %s", nanoseconds / 1000,
		 nanoseconds % 1000, units[unit]);
	return text;
}

static void put_time(FILE *out, int width, uint64_t time)
{
	fprintf(out, "%*" PRIu64 ".%09" PRIu64 " ", width, time / NANOSECONDS, time % NANOSECONDS);
}

static void put_loss(FILE *out, const struct sw_event *gap)
{
	if (gap->lost)
		fprintf(out, "[gap: %" PRIu64 " %s lost", gap->lost,
			gap->lost_packets ? "packets" : "events");
	else
		fputs("[gap: events lost", out);
	if (gap->end != UINT64_MAX)
		fprintf(out, " before %" PRIu64 ".%09" PRIu64, gap->end / NANOSECONDS,
			gap->end % NANOSECONDS);
	fputs("]\n", out);
}

static void start_line(struct text_view *text, uint64_t time, const struct sw_traced_thread *thread,
		       const char *duration, size_t depth)
{
	if (!text->has_heading)
		fprintf(text->out, "%17s %7s %11s  CALL\n", "TIME", "THREAD", "DURATION");
	text->has_heading = true;
	put_time(text->out, 7, time);
	if (thread)
		fprintf(text->out, "%7" PRIu64, thread->tid);
	fprintf(text->out, " %*s  %*s", thread ? 11 : 18, duration,
		2 * (int)(depth < MAX_INDENT ? depth : MAX_INDENT), "");
	if (depth > MAX_INDENT)
		fprintf(text->out, "<%zu> ", depth);
}

static void put_mark(FILE *out, const char *mark)
{
	if (mark)
		fprintf(out, "  [%s]", mark);
}

static void put_opening_marks(FILE *out, const struct sw_open_call *call)
{
	put_mark(out, call->is_inlined ? "inlined" : NULL);
	put_mark(out, call->is_entered ? NULL : "on the stack");
	put_mark(out, call->is_uncertain ? "nesting uncertain" : NULL);
}

static void flush_pending(struct text_view *text)
{
	if (!text->pending)
		return;
	start_line(text, text->pending_call.start, text->pending, "", text->pending_depth);
	fprintf(text->out, "%s {", text->pending_call.function->name);
	put_opening_marks(text->out, &text->pending_call);
	fputc('\n', text->out);
	text->pending = NULL;
}

static void open_in_tree(struct sw_view *view, struct sw_traced_thread *thread)
{
	struct text_view *text = (struct text_view *)view;

	flush_pending(text);
	text->pending = thread;
	text->pending_call = *sw_innermost(thread);
	text->pending_depth = thread->calls.count - 1;
}

static void close_in_tree(struct sw_view *view, struct sw_traced_thread *thread, uint64_t time,
			  enum sw_ending ending)
{
	struct text_view *text = (struct text_view *)view;
	const struct sw_open_call *call = sw_innermost(thread);
	bool is_leaf = text->pending == thread;
	char duration[SW_DURATION_SIZE] = "";

	if (!is_leaf)
		flush_pending(text);
	text->pending = NULL;
	if (call->is_entered && ending == SW_ENDING_EXIT)
		sw_duration_text(time - call->start, duration);
	start_line(text, is_leaf ? call->start : time, thread, duration, thread->calls.count - 1);
	fprintf(text->out, "%s%s", is_leaf ? "" : "} ", call->function->name);
	if (is_leaf)
		put_opening_marks(text->out, call);
	put_mark(text->out, sw_ending_text(call, ending));
	fputc('\n', text->out);
}

static const char *kind_of(const struct sw_event *event)
{
	return event->kind == SW_EVENT_ENTRY ? "entry" : "exit";
}

static void stray_in_tree(struct sw_view *view, struct sw_traced_thread *thread,
			  const struct sw_event *event, const struct sw_function *function)
{
	struct text_view *text = (struct text_view *)view;

	flush_pending(text);
	start_line(text, event->time, thread, "", 0);
	fprintf(text->out, "? %s  [%s, stack unknown]\n", function ? function->name : "?",
		kind_of(event));
}

static void gap_in_tree(struct sw_view *view, const struct sw_event *event)
{
	struct text_view *text = (struct text_view *)view;

	flush_pending(text);
	start_line(text, event->time, NULL, "", 0);
	put_loss(text->out, event);
}

static void finish(struct sw_view *view, bool is_complete)
{
	(void)is_complete;
	flush_pending((struct text_view *)view);
	free(view);
}

static struct sw_view *create(FILE *out, struct sw_view view)
{
	struct text_view text = { .view = view, .out = out };

	text.view.finish = finish;
	return sw_duplicate(&text, sizeof(text));
}

struct sw_view *sw_tree_view(FILE *out)
{
	return create(out, (struct sw_view){ .open = open_in_tree,
					     .close = close_in_tree,
					     .stray = stray_in_tree,
					     .gap = gap_in_tree });
}

static FILE *start_event(struct sw_view *view, const struct sw_event *event)
{
	FILE *out = ((struct text_view *)view)->out;

	put_time(out, 0, event->time);
	fprintf(out, "%" PRIu64 " %s ", event->tid, kind_of(event));
	return out;
}

static void list_event(struct sw_view *view, struct sw_traced_thread *thread,
		       const struct sw_event *event)
{
	FILE *out = start_event(view, event);

	for (size_t i = 0; i < thread->calls.count; i++) {
		fputs_unlocked(i ? ";" : "", out);
		fputs_unlocked(thread->calls.items[i].function->name, out);
	}
	put_mark(out, sw_innermost(thread)->is_uncertain ? "nesting uncertain" : NULL);
	fputc('\n', out);
}

static void list_stray(struct sw_view *view, struct sw_traced_thread *thread,
		       const struct sw_event *event, const struct sw_function *function)
{
	(void)thread;
	fprintf(start_event(view, event), "[unknown];%s\n", function ? function->name : "?");
}

static void list_gap(struct sw_view *view, const struct sw_event *event)
{
	FILE *out = ((struct text_view *)view)->out;

	put_time(out, 0, event->time);
	put_loss(out, event);
}

struct sw_view *sw_stacks_view(FILE *out)
{
	return create(
		out, (struct sw_view){ .event = list_event, .stray = list_stray, .gap = list_gap });
}
