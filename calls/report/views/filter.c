/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The inner view sees a twin of each thread, which has only the calls that are shown. */
#include "calls/report/views/views.h"

#include "profile/merge.h"

#include <stdlib.h>

#define NO_ROOT SIZE_MAX

struct twin {
	struct sw_traced_thread thread;
	size_t root; /* the depth of the outermost call that may be shown */
};

struct filter_view {
	struct sw_view view;
	struct sw_view *inner;
	struct sw_call_filter filter;
	struct sw_interner threads;
	SW_VECTOR(struct twin *) twins;
};

static struct twin *twin_of(struct filter_view *view, const struct sw_traced_thread *thread)
{
	const uint64_t key[] = { thread->pid, thread->tid };
	const uint32_t number = sw_intern(&view->threads, key, sizeof(key));

	if (number == view->twins.count) {
		const struct twin twin = {
			{ .pid = thread->pid, .tid = thread->tid, .process = thread->process },
			view->filter.function ? NO_ROOT : 0
		};

		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(view->twins) = sw_duplicate(&twin, sizeof(twin));
	}
	return view->twins.items[number];
}

static bool matches(const struct filter_view *view, const struct sw_function *function)
{
	return !view->filter.function ||
	       (function && sw_name_matches(view->filter.function, function->name));
}

/* A call is shown as soon as it has lasted long enough. */
static void show_calls(struct filter_view *view, struct twin *twin,
		       const struct sw_traced_thread *thread, uint64_t time)
{
	struct sw_open_calls *shown = &twin->thread.calls;

	while (twin->root != NO_ROOT && twin->root + shown->count < thread->calls.count &&
	       (!view->filter.depth || shown->count < view->filter.depth)) {
		struct sw_open_call call = thread->calls.items[twin->root + shown->count];

		if (view->filter.min_time &&
		    (time < call.start || time - call.start < view->filter.min_time))
			return;
		call.in_callees = 0;
		*SW_PUSH(*shown) = call;
		if (view->inner->open)
			view->inner->open(view->inner, &twin->thread);
	}
}

static bool shows_innermost(const struct twin *twin, const struct sw_traced_thread *thread)
{
	return twin->thread.calls.count &&
	       twin->root + twin->thread.calls.count == thread->calls.count;
}

static void open_call(struct sw_view *base, struct sw_traced_thread *thread)
{
	struct filter_view *view = (struct filter_view *)base;
	struct twin *twin = twin_of(view, thread);

	if (twin->root == NO_ROOT && matches(view, sw_innermost(thread)->function))
		twin->root = thread->calls.count - 1;
	show_calls(view, twin, thread, sw_innermost(thread)->start);
}

static void close_call(struct sw_view *base, struct sw_traced_thread *thread, uint64_t time,
		       enum sw_ending ending)
{
	struct filter_view *view = (struct filter_view *)base;
	struct twin *twin = twin_of(view, thread);
	struct sw_open_call *call;

	/* A call whose end was not seen may have been a long one. */
	show_calls(view, twin, thread,
		   ending == SW_ENDING_TRACE || ending == SW_ENDING_LOST ? UINT64_MAX : time);
	if (shows_innermost(twin, thread)) {
		call = sw_innermost(&twin->thread);
		call->is_entered = sw_innermost(thread)->is_entered;
		if (view->inner->close)
			view->inner->close(view->inner, &twin->thread, time, ending);
		if (--twin->thread.calls.count)
			call[-1].in_callees += time - call->start;
	}
	if (view->filter.function && twin->root == thread->calls.count - 1)
		twin->root = NO_ROOT;
}

static void pass_event(struct sw_view *base, struct sw_traced_thread *thread,
		       const struct sw_event *event)
{
	struct filter_view *view = (struct filter_view *)base;
	struct twin *twin = twin_of(view, thread);

	if (view->inner->event && shows_innermost(twin, thread))
		view->inner->event(view->inner, &twin->thread, event);
}

static void pass_stray(struct sw_view *base, struct sw_traced_thread *thread,
		       const struct sw_event *event, const struct sw_function *function)
{
	struct filter_view *view = (struct filter_view *)base;

	if (view->inner->stray && matches(view, function))
		view->inner->stray(view->inner, &twin_of(view, thread)->thread, event, function);
}

static void pass_gap(struct sw_view *base, const struct sw_event *event)
{
	struct sw_view *inner = ((struct filter_view *)base)->inner;

	if (inner->gap)
		inner->gap(inner, event);
}

static void finish(struct sw_view *base, bool is_complete)
{
	struct filter_view *view = (struct filter_view *)base;

	view->inner->finish(view->inner, is_complete);
	for (size_t i = 0; i < view->twins.count; i++) {
		free(view->twins.items[i]->thread.calls.items);
		free(view->twins.items[i]);
	}
	free(view->twins.items);
	sw_interner_deinit(&view->threads);
	free(view);
}

struct sw_view *sw_filter_view(struct sw_view *inner, struct sw_call_filter filter)
{
	const struct filter_view view = { .view = { open_call, close_call, pass_event, pass_stray,
						    pass_gap, finish },
					  .inner = inner,
					  .filter = filter };

	return filter.function || filter.depth || filter.min_time
		       ? sw_duplicate(&view, sizeof(view))
		       : inner;
}
