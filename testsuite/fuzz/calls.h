/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The parts of the `calls` target. */
#ifndef FUZZ_CALLS_H
#define FUZZ_CALLS_H

#include "fuzz.h"

#include <stdbool.h>

struct trace_summary {
	size_t entries, exits, gaps;
	bool is_damaged;     /* the reading fails, after the last event */
	bool has_huge_times; /* no clock gives them, so the report may refuse the trace */
};

/* From now on sw_ctf_read makes its events from this input. */
struct trace_summary use_as_trace(struct input input);

/* The checks of a trace's files, ahead of libbabeltrace2. */
void check_trace_files(struct input input);

#endif
