/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/order.h"

#include "util/memory.h"

#include <string.h>

void sw_queue_record(struct sw_record_queue *queue, struct perf_event_header *bytes,
		     const struct sw_perf_event *event, uint64_t time)
{
	*SW_PUSH(*queue) = (struct sw_queued_record){ time, queue->arrivals++, event, bytes };
	queue->size += bytes->size;
}

static int by_time(const void *left_record, const void *right_record)
{
	const struct sw_queued_record *left = left_record, *right = right_record;

	return left->time != right->time ? SW_COMPARE(left->time, right->time)
					 : SW_COMPARE(left->arrival, right->arrival);
}

void sw_take_due_records(struct sw_record_queue *queue, uint64_t time, struct sw_record_queue *due)
{
	size_t taken = 0;

	SW_SORT(*queue, by_time);
	for (; taken < queue->count && queue->items[taken].time <= time; taken++) {
		const struct sw_queued_record *record = &queue->items[taken];

		queue->size -= record->bytes->size;
		sw_queue_record(due, record->bytes, record->event, record->time);
	}
	queue->count -= taken;
	if (taken)
		memmove(queue->items, queue->items + taken, queue->count * sizeof(*queue->items));
}
