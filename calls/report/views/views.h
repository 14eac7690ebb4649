/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A view writes one form of report. It is told of each call as it opens and closes (see struct
 * sw_view), and frees itself at the end. Views do not report failed writes; the caller checks the
 * stream.
 */
#ifndef SW_CALLS_REPORT_VIEWS_VIEWS_H
#define SW_CALLS_REPORT_VIEWS_VIEWS_H

#include "calls/report/threads.h"
#include "profile/writers/writers.h"

#include <stdio.h>

/* These write as the trace is read. */
struct sw_view *sw_tree_view(FILE *out);
struct sw_view *sw_stacks_view(FILE *out);
struct sw_view *sw_json_view(FILE *out);

/* These add up, and write at the end. */
struct sw_view *sw_table_view(FILE *out);
struct sw_view *sw_profile_view(FILE *out, const struct sw_names *names, sw_profile_writer *write);

/* All zeroes leaves nothing out. */
struct sw_call_filter {
	const char *function; /* a pattern: only its calls are shown, and those that they make */
	uint64_t depth;
	uint64_t min_time; /* in nanoseconds */
};

/* Tells another view of some calls only. The time of the rest goes to their callers. */
struct sw_view *sw_filter_view(struct sw_view *inner, struct sw_call_filter filter);

#define SW_DURATION_SIZE 32

/* In a unit that suits it, as "12.345 us". Returns `text`. */
const char *sw_duration_text(uint64_t nanoseconds, char text[SW_DURATION_SIZE]);

#endif
