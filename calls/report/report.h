/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Turns a trace of function entries and exits into a report. The events are read in the order of
 * time (ctf.h), fitted into the calls that their thread has open (nest.h, threads.h), and passed to
 * one view, which writes the output (views/views.h).
 */
#ifndef SW_CALLS_REPORT_REPORT_H
#define SW_CALLS_REPORT_REPORT_H

#include "calls/report/views/views.h"

enum sw_report_form {
	SW_REPORT_TREE,
	SW_REPORT_TABLE,
	SW_REPORT_STACKS,
	SW_REPORT_JSON,
	SW_REPORT_PROFILE
};

struct sw_report_request {
	const char *folder; /* of the trace */
	const char *file;   /* written whole or not at all; null for standard output */
	enum sw_report_form form;
	sw_profile_writer *write; /* for SW_REPORT_PROFILE */
	struct sw_call_filter filter;
};

/* False after reporting a failure. */
bool sw_report_calls(const struct sw_report_request *request);

#endif
