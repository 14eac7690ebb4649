/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Opens the perf events of a request, and empties their rings. An event that children inherit can
 * have a ring only if it is bound to one CPU, so there is one for each thread and CPU, and those of
 * a CPU share a ring. Samples have rings of their own: a loss there is then a loss of samples, and
 * they cannot crowd out the records that give them their meaning.
 */
#ifndef SW_PROFILE_SOURCES_PERF_EVENTS_H
#define SW_PROFILE_SOURCES_PERF_EVENTS_H

#include "profile/sources/perf/attributes.h"
#include "profile/sources/perf/order.h"

struct sw_ring {
	struct perf_event_mmap_page *page; /* null if it is not mapped */
	size_t size;			   /* of the data */
	enum sw_stream stream;
	int cpu, fd;
	uint64_t enabled_for; /* when last looked at */
};

struct sw_open_event {
	int fd;
	enum sw_stream stream;
};

struct sw_perf_events {
	const struct sw_profile_request *request;
	struct sw_perf_streams streams;
	unsigned shrinkings; /* halvings of the rings, to fit the limit on locked memory */
	int cpu_count;
	int waker; /* an epoll descriptor, which is ready when a ring wants emptying */
	SW_VECTOR(struct sw_ring) rings; /* by CPU, then by stream */
	SW_VECTOR(struct sw_open_event) open;
};

/*
 * `command` is a child that has yet to exec, or 0. Returns null, or a problem to free that names
 * the setting to change. Either way they must be closed.
 */
char *sw_perf_events_open(struct sw_perf_events *events, const struct sw_profile_request *request,
			  pid_t command, unsigned machine);
void sw_perf_events_close(struct sw_perf_events *events);

/* Returns when a ring wants emptying, or after so long. */
void sw_await_records(struct sw_perf_events *events, int milliseconds);

void sw_drain_rings(struct sw_perf_events *events, struct sw_record_queue *queue);

/* An event on a whole CPU ends when that goes offline. This replaces it once the CPU is back. */
void sw_reopen_returned_cpus(struct sw_perf_events *events);

struct sw_perf_totals {
	uint64_t cpu_nanoseconds;
	uint64_t lost_samples; /* 0 before Linux 6.0, which tells only in the rings */
};

/* Stops all events. */
struct sw_perf_totals sw_stop_events(struct sw_perf_events *events);

#endif
