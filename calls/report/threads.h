/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * While a trace is read, each thread has a stack of open calls: those that have begun and not yet
 * ended. The nesting code (nest.h) opens and closes them through the functions here, which keep
 * their times and tell a view of each change.
 */
#ifndef SW_CALLS_REPORT_THREADS_H
#define SW_CALLS_REPORT_THREADS_H

#include "calls/report/names.h"

struct sw_open_call {
	const struct sw_function *function;
	uint64_t site;	     /* tells it from other calls by the same caller */
	uint64_t start;	     /* when it was first seen */
	uint64_t in_callees; /* nanoseconds */
	uint32_t view_data;
	bool is_entered; /* its entry is in the trace; else it was only found on the stack */
	bool is_inlined;
	bool is_assumed;   /* taken to be inlined, but no debug information shows it */
	bool is_uncertain; /* its callers may not be as shown */
	bool interrupts;   /* it was called by a signal, so its caller's pc is exact */
};

struct sw_open_calls {
	struct sw_open_call *items; /* outermost first */
	size_t count, capacity;
};

struct sw_traced_process {
	const char *name; /* printable */
	struct sw_modules modules;
};

struct sw_traced_thread {
	uint64_t pid, tid;
	struct sw_traced_process *process;
	struct sw_open_calls calls;
	uint64_t last_time; /* of its last event */
	bool missed_events; /* some may have been lost since then */
	size_t sure_depth;  /* calls above this depth may have ended unseen */
	bool is_introduced; /* the view has written the name of its process */
};

enum sw_ending {
	SW_ENDING_EXIT,
	SW_ENDING_NON_LOCAL,
	SW_ENDING_LOST,
	SW_ENDING_SWITCH,
	SW_ENDING_TRACE
};

/* Any function may be null. `open` and `close` concern the thread's innermost call. */
struct sw_view {
	void (*open)(struct sw_view *view, struct sw_traced_thread *thread);
	void (*close)(struct sw_view *view, struct sw_traced_thread *thread, uint64_t time,
		      enum sw_ending ending);
	/* An entry or exit, while its call is the innermost. */
	void (*event)(struct sw_view *view, struct sw_traced_thread *thread,
		      const struct sw_event *event);
	/* An entry or exit whose stack is unknown. `function` may be null. */
	void (*stray)(struct sw_view *view, struct sw_traced_thread *thread,
		      const struct sw_event *event, const struct sw_function *function);
	void (*gap)(struct sw_view *view, const struct sw_event *event);
	/* Writes what is left if the trace was read to its end, and frees the view. */
	void (*finish)(struct sw_view *view, bool is_complete);
};

/* Set `view` and `names`, and zero the rest. */
struct sw_threads {
	struct sw_view *view;
	struct sw_names *names;
	struct sw_interner thread_ids, process_ids;
	SW_VECTOR(struct sw_traced_thread *) threads;
	SW_VECTOR(struct sw_traced_process *) processes;
	struct sw_open_calls scratch;
	uint64_t gaps_end; /* the latest time at which a gap so far ends */
	uint64_t events, strays, uncertain;
	int64_t self_time;   /* of all closed calls: no sum that a view makes is greater */
	bool has_overflowed; /* self_time has, which only a damaged trace can cause */
};

void sw_threads_deinit(struct sw_threads *threads);

struct sw_traced_process *sw_process_of(struct sw_threads *threads, const struct sw_event *event);
struct sw_traced_thread *sw_thread_of(struct sw_threads *threads, const struct sw_event *event);

static inline struct sw_open_call *sw_innermost(const struct sw_traced_thread *thread)
{
	return thread->calls.count ? &thread->calls.items[thread->calls.count - 1] : NULL;
}

/* For a call that a view is told to close at `time`. */
static inline uint64_t sw_self_time(const struct sw_open_call *call, uint64_t time)
{
	return time - call->start - call->in_callees;
}

/* Opens a call that is only found on the stack. */
void sw_open_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		  struct sw_open_call call, uint64_t time);

/* These take an event as the entry of a new call, as the exit of the innermost, or as neither. */
void sw_enter_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		   struct sw_open_call call, const struct sw_event *event);
void sw_exit_call(struct sw_threads *threads, struct sw_traced_thread *thread,
		  const struct sw_event *event);
void sw_note_stray(struct sw_threads *threads, struct sw_traced_thread *thread,
		   const struct sw_event *event, const struct sw_function *function);

/* Ends the calls above a depth, as of when they were last seen. */
void sw_abandon_calls(struct sw_threads *threads, struct sw_traced_thread *thread, size_t depth,
		      enum sw_ending ending);

/* Null for an ending that needs no remark. */
const char *sw_ending_text(const struct sw_open_call *call, enum sw_ending ending);

#endif
