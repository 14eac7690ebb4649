/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Each CPU writes its own records, so they must be merged by time: a sample makes sense only after
 * the mappings that came before it. This holds records until their source knows that no earlier one
 * can come.
 */
#ifndef SW_PROFILE_SOURCES_PERF_ORDER_H
#define SW_PROFILE_SOURCES_PERF_ORDER_H

#include "profile/sources/perf/record.h"

#include <stddef.h>

struct sw_queued_record {
	uint64_t time, arrival;
	const struct sw_perf_event *event;
	struct perf_event_header *bytes; /* from malloc */
};

/* All zeroes is empty. */
struct sw_record_queue {
	struct sw_queued_record *items;
	size_t count, capacity;
	size_t size; /* of the records, in bytes */
	uint64_t arrivals;
};

/* Takes the bytes over. */
void sw_queue_record(struct sw_record_queue *queue, struct perf_event_header *bytes,
		     const struct sw_perf_event *event, uint64_t time);

/* Moves the records up to that time to the end of `due`, in order. */
void sw_take_due_records(struct sw_record_queue *queue, uint64_t time, struct sw_record_queue *due);

#endif
