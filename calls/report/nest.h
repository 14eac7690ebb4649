/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Nesting decides, for each entry or exit, which of its thread's calls are still open. That is not
 * always the last one entered: events get lost, and longjmp skips exits. An event with a stack id
 * says exactly. For the others it is inferred from the order of events and from call sites.
 */
#ifndef SW_CALLS_REPORT_NEST_H
#define SW_CALLS_REPORT_NEST_H

#include "calls/report/stacks.h"
#include "calls/report/threads.h"

/* For an event with a stack id. */
void sw_nest_by_id(struct sw_threads *threads, struct sw_stacks *stacks,
		   const struct sw_event *event);

/* For any other, which needs LTTng's own events to say what is loaded where. */
void sw_nest_by_pairs(struct sw_threads *threads, const struct sw_event *event);
void sw_note_loading(struct sw_threads *threads, const struct sw_event *event);

#endif
