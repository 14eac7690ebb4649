/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Without stack ids, each exit is paired with an entry. Call sites correct some of the errors. */
#include "calls/report/nest.h"

void sw_note_loading(struct sw_threads *threads, const struct sw_event *event)
{
	struct sw_modules *modules = &sw_process_of(threads, event)->modules;
	struct sw_module *module = (struct sw_module *)sw_module_at(modules, event->start, false);
	struct sw_names *names = threads->names;

	if (module && module->start != event->start)
		module = NULL;
	if (event->kind == SW_EVENT_BUILD_ID && module) {
		module->file = sw_names_file(names, names->files.items[module->file].path,
					     &event->build_id);
	} else if (event->kind == SW_EVENT_LOAD) {
		if (!module || module->size != event->size)
			module = SW_PUSH(*modules);
		*module = (struct sw_module){ .start = event->start,
					      .size = event->size,
					      .bias = event->is_relocated ? event->start : 0,
					      .file = sw_names_file(names, event->path, NULL) };
	}
}

static const struct sw_function *
function_at(struct sw_threads *threads, const struct sw_traced_thread *thread, uint64_t address)
{
	const struct sw_module *module = sw_module_at(&thread->process->modules, address, false);

	return sw_names_place(threads->names, module, address)->frames[0].function;
}

static void doubt_above(struct sw_traced_thread *thread, size_t depth)
{
	if (depth < thread->sure_depth)
		thread->sure_depth = depth;
}

/* After lost events, only the outermost traced call is assumed to be still open. */
static void doubt_after_gap(struct sw_traced_thread *thread)
{
	size_t depth = 1;

	while (depth < thread->calls.count && !thread->calls.items[depth - 1].is_entered)
		depth++;
	doubt_above(thread, depth);
}

/*
 * Returns the depth of a function's innermost open call, or 0 if it has none. A `site` other than
 * 0 must match too. Deeper calls have ended without an exit. If the function is open more than
 * once, the match may be the wrong call, so the nesting is marked as uncertain.
 */
static size_t resynchronise(struct sw_traced_thread *thread, const struct sw_function *function,
			    uint64_t site)
{
	size_t innermost = 0, outermost = 0, live = thread->calls.count;

	while (live > 1 && !site && thread->calls.items[live - 1].is_inlined)
		live--;
	for (size_t depth = thread->calls.count; depth; depth--) {
		const struct sw_open_call *call = &thread->calls.items[depth - 1];

		if (call->function->name != function->name ||
		    (site && call->site && call->site != site))
			continue;
		innermost = innermost ? innermost : depth;
		outermost = depth;
		if (innermost >= live && thread->sure_depth == SIZE_MAX)
			return innermost;
	}
	if (innermost != outermost)
		doubt_above(thread, outermost);
	else if (innermost && innermost <= thread->sure_depth)
		thread->sure_depth = SIZE_MAX;
	return innermost;
}

/* An inlined function reports the call site of the function that holds it. */
static bool is_inlined_here(const struct sw_traced_thread *thread, const struct sw_open_call *new)
{
	size_t depth = thread->calls.count;

	for (; depth && thread->calls.items[depth - 1].site == new->site; depth--)
		if (thread->calls.items[depth - 1].function == new->function)
			return false;
	return depth < thread->calls.count;
}

static void find_caller(struct sw_threads *threads, struct sw_traced_thread *thread,
			struct sw_open_call *call, uint64_t time)
{
	const struct sw_function *caller = function_at(threads, thread, call->site - 1);
	const struct sw_open_call *innermost = sw_innermost(thread);
	size_t depth;

	call->is_inlined = is_inlined_here(thread, call) && innermost->function != caller;
	if (call->is_inlined)
		return;
	if (!caller->is_named) {
		call->is_uncertain = innermost && innermost->function->is_named;
		return;
	}
	depth = resynchronise(thread, caller, 0);
	if (!depth) {
		/* Untraced code, such as qsort, or a function whose entry is missing. */
		sw_open_call(threads, thread,
			     (struct sw_open_call){ .function = caller, .is_uncertain = innermost },
			     time);
		return;
	}
	while (depth < thread->calls.count && thread->calls.items[depth].is_inlined)
		depth++;
	sw_abandon_calls(threads, thread, depth, SW_ENDING_NON_LOCAL);
}

static void take_exit(struct sw_threads *threads, struct sw_traced_thread *thread,
		      const struct sw_event *event)
{
	struct sw_open_call call = { .site = event->call_site };
	size_t depth = thread->calls.count;

	if (event->detail == SW_DETAIL_CALL_SITE) {
		call.function = function_at(threads, thread, event->addr);
		depth = resynchronise(thread, call.function, call.site);
	}
	if (depth) {
		sw_abandon_calls(threads, thread, depth, SW_ENDING_NON_LOCAL);
	} else if (call.function) {
		if (thread->calls.count)
			doubt_after_gap(thread);
		find_caller(threads, thread, &call, event->time);
		sw_open_call(threads, thread, call, event->time);
	} else {
		sw_note_stray(threads, thread, event, NULL);
		thread->missed_events = false;
		return;
	}
	sw_innermost(thread)->is_uncertain |= thread->sure_depth != SIZE_MAX;
	sw_exit_call(threads, thread, event);
}

void sw_nest_by_pairs(struct sw_threads *threads, const struct sw_event *event)
{
	struct sw_traced_thread *thread = sw_thread_of(threads, event);
	struct sw_open_call call = { .site = event->call_site };

	if (thread->missed_events)
		doubt_after_gap(thread);
	if (event->kind == SW_EVENT_EXIT) {
		take_exit(threads, thread, event);
		return;
	}
	call.function = function_at(threads, thread, event->addr);
	if (event->detail == SW_DETAIL_CALL_SITE)
		find_caller(threads, thread, &call, event->time);
	call.is_uncertain |= thread->sure_depth != SIZE_MAX;
	sw_enter_call(threads, thread, call, event);
}
