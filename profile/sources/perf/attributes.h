/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What is asked of the kernel for each stream of records, and what to ask instead if it refuses. */
#ifndef SW_PROFILE_SOURCES_PERF_ATTRIBUTES_H
#define SW_PROFILE_SOURCES_PERF_ATTRIBUTES_H

#include "profile/sources/perf/record.h"
#include "profile/sources/request.h"

#define SW_PERF_FORMAT_LOST (1U << 4) /* older headers lack it */

enum sw_stream { SW_CPU_SAMPLES, SW_SLEEP_SAMPLES, SW_WAKE_UPS, SW_TASK_CHANGES, SW_STREAMS };

/* Start from all zeroes and a request. */
struct sw_perf_streams {
	const struct sw_profile_request *request;
	struct sw_perf_event events[SW_STREAMS];
	bool hides_kernel; /* for lack of rights */
};

bool sw_needs_stream(const struct sw_profile_request *request, enum sw_stream stream);

/* Returns null, or a problem to free. */
char *sw_choose_attributes(struct sw_perf_streams *streams, unsigned machine);

/*
 * After an error from the kernel, leaves out something that it may lack or forbid. False if nothing
 * is left.
 */
bool sw_ask_for_less(struct sw_perf_streams *streams, int error);

/* Says what that error means for this request. To free. */
char *sw_explain_refusal(const struct sw_profile_request *request, int error);

#endif
