/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a perf.data file says of itself: its events, its machine and its files' build-ids. A file
 * has this in a header and in sections after its records. Through a pipe, it comes as records.
 */
#ifndef SW_PROFILE_SOURCES_PERF_DATA_HEADER_H
#define SW_PROFILE_SOURCES_PERF_DATA_HEADER_H

#include "profile/sources/perf/consumer.h"

#include <stdio.h>

#define SW_PERF_MAGIC "PERFILE2"
#define SW_SWAPPED_PERF_MAGIC "2ELIFREP"

/* Start from all zeroes and a consumer. */
struct sw_perf_data {
	struct sw_perf_consumer *consumer;
	SW_VECTOR(struct sw_perf_event *) events;
	const struct sw_perf_event *sampled; /* the first that takes samples, or null */
	struct sw_interner ids;
	SW_VECTOR(struct sw_perf_event *) events_by_id;
	uint64_t records_size; /* UINT64_MAX if they run to the end */
	bool is_unfinished;    /* perf did not get to write its size or its sections */
};

void sw_perf_data_deinit(struct sw_perf_data *data);

/* Leaves the stream at the first record. Returns null, or what is wrong. */
const char *sw_read_perf_header(struct sw_perf_data *data, FILE *in);

/* For a record of perf's own. False if it is damaged. */
bool sw_take_perf_description(struct sw_perf_data *data, const struct perf_event_header *record);

/* The event of one of the kernel's records. Null if there is none. */
const struct sw_perf_event *sw_event_of_record(const struct sw_perf_data *data,
					       const struct perf_event_header *record);

#endif
