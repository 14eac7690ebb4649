/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/threads.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

void sw_threads_deinit(struct sw_threads *threads)
{
	for (size_t i = 0; i < threads->threads.count; i++) {
		free(threads->threads.items[i]->calls.items);
		free(threads->threads.items[i]);
	}
	for (size_t i = 0; i < threads->processes.count; i++) {
		free(threads->processes.items[i]->modules.items);
		free(threads->processes.items[i]);
	}
	free(threads->threads.items);
	free(threads->processes.items);
	free(threads->scratch.items);
	sw_interner_deinit(&threads->thread_ids);
	sw_interner_deinit(&threads->process_ids);
}

struct sw_traced_process *sw_process_of(struct sw_threads *threads, const struct sw_event *event)
{
	uint32_t number = sw_intern(&threads->process_ids, &event->pid, sizeof(event->pid));
	struct sw_traced_process *process;

	if (number == threads->processes.count)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(threads->processes) = sw_calloc(1, sizeof(*process));
	process = threads->processes.items[number];
	if (event->process_name && (!process->name || event->kind == SW_EVENT_PROCESS_NAME)) {
		char *name = sw_printable(event->process_name);

		process->name = sw_keep_text(&threads->names->texts, name);
		free(name);
	}
	return process;
}

struct sw_traced_thread *sw_thread_of(struct sw_threads *threads, const struct sw_event *event)
{
	const uint64_t key[] = { event->pid, event->tid };
	uint32_t number = sw_intern(&threads->thread_ids, key, sizeof(key));
	struct sw_traced_thread *thread;

	if (number == threads->threads.count) {
		const struct sw_traced_thread fresh = { .pid = event->pid,
							.tid = event->tid,
							.process = sw_process_of(threads, event),
							.sure_depth = SIZE_MAX };

		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(threads->threads) = sw_duplicate(&fresh, sizeof(fresh));
	}
	thread = threads->threads.items[number];
	thread->missed_events |= threads->gaps_end > thread->last_time;
	return thread;
}

void sw_open_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		  struct sw_open_call call, uint64_t time)
{
	call.start = time;
	call.is_uncertain |= thread->calls.count && sw_innermost(thread)->is_uncertain;
	*SW_PUSH(thread->calls) = call;
	if (threads->view->open)
		threads->view->open(threads->view, thread);
}

static void close_call(struct sw_threads *threads, struct sw_traced_thread *thread, uint64_t time,
		       enum sw_ending ending)
{
	const struct sw_open_call *call = sw_innermost(thread);
	uint64_t elapsed = time > call->start ? time - call->start : 0;
	/* Only in a damaged trace does time run backwards. */
	uint64_t self = elapsed > call->in_callees ? elapsed - call->in_callees : 0;

	time = call->start + call->in_callees + self;
	threads->has_overflowed |=
		__builtin_add_overflow(threads->self_time, self, &threads->self_time);
	if (threads->view->close)
		threads->view->close(threads->view, thread, time, ending);
	if (--thread->calls.count)
		sw_innermost(thread)->in_callees += time - call->start;
}

static void note_event(struct sw_threads *threads, struct sw_traced_thread *thread,
		       const struct sw_event *event)
{
	threads->events++;
	threads->uncertain += sw_innermost(thread)->is_uncertain;
	thread->last_time = event->time;
	thread->missed_events = false;
	if (threads->view->event)
		threads->view->event(threads->view, thread, event);
}

void sw_enter_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		   struct sw_open_call call, const struct sw_event *event)
{
	call.is_entered = true;
	sw_open_call(threads, thread, call, event->time);
	note_event(threads, thread, event);
}

void sw_exit_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		  const struct sw_event *event)
{
	note_event(threads, thread, event);
	close_call(threads, thread, event->time, SW_ENDING_EXIT);
}

void sw_note_stray(struct sw_threads *threads, struct sw_traced_thread *thread,
		   const struct sw_event *event, const struct sw_function *function)
{
	threads->events++;
	threads->strays++;
	thread->missed_events = true;
	if (threads->view->stray)
		threads->view->stray(threads->view, thread, event, function);
}

void sw_abandon_calls(struct sw_threads *threads, struct sw_traced_thread *thread, size_t depth,
		      enum sw_ending ending)
{
	if (ending == SW_ENDING_NON_LOCAL && thread->missed_events)
		ending = SW_ENDING_LOST;
	while (thread->calls.count > depth)
		close_call(threads, thread, thread->last_time, ending);
}

const char *sw_ending_text(const struct sw_open_call *call, enum sw_ending ending)
{
	static const char *const texts[] = { [SW_ENDING_NON_LOCAL] = "non-local return",
					     [SW_ENDING_LOST] = "exit lost",
					     [SW_ENDING_SWITCH] = "switched away",
					     [SW_ENDING_TRACE] = "never seen to return" };

	return call->is_entered ? texts[ending] : NULL;
}
