/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/events.h"

#include "snapshot/live/task.h"
#include "util/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define SAMPLE_RING_SIZE (4U << 20)
#define SMALLEST_SAMPLE_RING (128U << 10)
#define SAMPLE_RINGS_BUDGET (256U << 20)
#define OTHER_RING_SHARE 8  /* of a sample ring's size */
#define RING_TOO_LARGE (-1) /* among values of errno */
#define ALL_TASKS (-1)
#define MAX_LISTINGS 16

static size_t mapped_size(const struct sw_ring *ring)
{
	return ring->size + (size_t)getpagesize();
}

static size_t ring_size(const struct sw_perf_events *events, enum sw_stream stream)
{
	const size_t size = (SAMPLE_RING_SIZE >> events->shrinkings) /
			    (events->streams.events[stream].role ? 1 : OTHER_RING_SHARE);
	const size_t page = (size_t)getpagesize();

	return size > page ? size : page;
}

/* These give 0, or an errno value. */

static int connect_to_ring(struct sw_perf_events *events, struct sw_ring *ring, int fd)
{
	/* Edge-triggered, as an event whose task has gone is always ready. */
	struct epoll_event wish = { .events = EPOLLIN | EPOLLET };
	void *page;

	epoll_ctl(events->waker, EPOLL_CTL_ADD, fd, &wish);
	if (ring->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ? errno : 0;
	ring->size = ring_size(events, ring->stream);
	page = mmap(NULL, mapped_size(ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return errno == EPERM || errno == ENOMEM ? RING_TOO_LARGE : errno;
	ring->page = page;
	ring->fd = fd;
	return 0;
}

static int open_event(struct sw_perf_events *events, struct sw_ring *ring, pid_t tid)
{
	const int fd =
		(int)syscall(SYS_perf_event_open, &events->streams.events[ring->stream].attributes,
			     tid, ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	int error;

	/* The thread has just ended, or the CPU is offline. */
	if (fd < 0)
		return errno == (tid == ALL_TASKS ? ENODEV : ESRCH) ? 0 : errno;
	*SW_PUSH(events->open) = (struct sw_open_event){ fd, ring->stream };
	error = connect_to_ring(events, ring, fd);
	if (!error && !events->request->command)
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	return error;
}

/* Last come the records of forks: a new thread that has one has inherited all the rest too. */
static int open_task(struct sw_perf_events *events, pid_t tid)
{
	int error = 0;

	for (enum sw_stream stream = 0; stream < SW_STREAMS; stream++)
		for (size_t i = 0; !error && i < events->rings.count; i++)
			if (events->rings.items[i].stream == stream)
				error = open_event(events, &events->rings.items[i], tid);
	return error;
}

/* Gives a copy of the record at `tail`, to free. It may wrap around the ring's end. */
static struct perf_event_header *copy_record(const struct sw_ring *ring, uint64_t tail)
{
	const char *data = (const char *)ring->page + getpagesize();
	const size_t start = (size_t)(tail % ring->size);
	const size_t size = ((const struct perf_event_header *)(data + start))->size;
	const size_t first = size < ring->size - start ? size : ring->size - start;
	char *copy = sw_malloc(size);

	memcpy(copy, data + start, first);
	memcpy(copy + first, data, size - first);
	return (struct perf_event_header *)copy;
}

static uint64_t head_of(const struct sw_ring *ring)
{
	return ring->page ? __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) : 0;
}

static void note_inheritors(const struct sw_ring *ring, struct sw_interner *covered)
{
	enum { PID, PARENT_PID, TID };

	for (uint64_t tail = 0, head = head_of(ring); tail < head;) {
		struct perf_event_header *record = copy_record(ring, tail);

		if (record->type == PERF_RECORD_FORK)
			sw_intern(covered, (const pid_t *)(record + 1) + TID, sizeof(pid_t));
		tail += record->size;
		free(record);
	}
}

/* A thread that has no events yet may start another meanwhile. */
static int open_process(struct sw_perf_events *events, pid_t pid, struct sw_interner *covered)
{
	bool has_added = true;
	int error = 0;

	for (unsigned listing = 0; !error && has_added && listing < MAX_LISTINGS; listing++) {
		struct sw_thread_ids threads = sw_list_threads(pid);

		for (size_t i = 0; i < events->rings.count; i++)
			if (events->rings.items[i].stream == SW_TASK_CHANGES)
				note_inheritors(&events->rings.items[i], covered);
		has_added = false;
		for (size_t i = 0; !error && i < threads.count; i++) {
			const size_t known = covered->count;

			if (sw_intern(covered, &threads.items[i], sizeof(pid_t)) < known)
				continue;
			error = open_task(events, threads.items[i]);
			has_added = true;
		}
		free(threads.items);
	}
	return error;
}

static int open_all(struct sw_perf_events *events, pid_t command)
{
	const struct sw_profile_request *request = events->request;
	struct sw_interner covered = { 0 };
	int error = 0;

	if (!request->pids.count)
		return open_task(events, command ? command : ALL_TASKS);
	for (size_t i = 0; !error && i < request->pids.count; i++)
		error = open_process(events, request->pids.items[i], &covered);
	sw_interner_deinit(&covered);
	return error;
}

static void unmap(struct sw_ring *ring)
{
	if (ring->page)
		munmap(ring->page, mapped_size(ring));
	ring->page = NULL;
}

static void close_all(struct sw_perf_events *events)
{
	for (size_t i = 0; i < events->rings.count; i++)
		unmap(&events->rings.items[i]);
	while (events->open.count)
		close(events->open.items[--events->open.count].fd);
}

static bool shrink_rings(struct sw_perf_events *events)
{
	return SAMPLE_RING_SIZE >> events->shrinkings > SMALLEST_SAMPLE_RING &&
	       ++events->shrinkings;
}

char *sw_perf_events_open(struct sw_perf_events *events, const struct sw_profile_request *request,
			  pid_t command, unsigned machine)
{
	char *problem;
	int error;

	*events = (struct sw_perf_events){ .request = request,
					   .streams.request = request,
					   .cpu_count = get_nprocs_conf(),
					   .waker = epoll_create1(EPOLL_CLOEXEC) };
	problem = events->waker < 0 ? sw_asprintf("%s", strerror(errno))
				    : sw_choose_attributes(&events->streams, machine);
	if (problem)
		return problem;
	for (int cpu = 0; cpu < events->cpu_count; cpu++)
		for (enum sw_stream stream = 0; stream < SW_STREAMS; stream++)
			if (sw_needs_stream(request, stream))
				*SW_PUSH(events->rings) =
					(struct sw_ring){ .stream = stream, .cpu = cpu };
	while (ring_size(events, SW_CPU_SAMPLES) >
		       SAMPLE_RINGS_BUDGET / (size_t)events->cpu_count &&
	       shrink_rings(events))
		;
	do {
		close_all(events);
		error = open_all(events, command);
	} while (error == RING_TOO_LARGE ? shrink_rings(events)
					 : error && sw_ask_for_less(&events->streams, error));
	if (error == RING_TOO_LARGE)
		return sw_asprintf(
			"no room for perf's buffers; raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	return error ? sw_explain_refusal(request, error) : NULL;
}

void sw_perf_events_close(struct sw_perf_events *events)
{
	close_all(events);
	if (events->waker >= 0)
		close(events->waker);
	free(events->rings.items);
	free(events->open.items);
}

void sw_await_records(struct sw_perf_events *events, int milliseconds)
{
	struct epoll_event ready[64];

	epoll_wait(events->waker, ready, SW_COUNT(ready), milliseconds);
}

void sw_drain_rings(struct sw_perf_events *events, struct sw_record_queue *queue)
{
	for (size_t i = 0; i < events->rings.count; i++) {
		const struct sw_ring *ring = &events->rings.items[i];
		const struct sw_perf_event *event = &events->streams.events[ring->stream];
		const uint64_t head = head_of(ring);

		for (uint64_t tail = head ? ring->page->data_tail : 0; tail < head;) {
			struct perf_event_header *bytes = copy_record(ring, tail);
			struct sw_perf_record record;

			tail += bytes->size;
			__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
			sw_parse_perf_record(bytes, &event->attributes, &record);
			sw_queue_record(queue, bytes, event, record.time);
		}
	}
}

struct reading {
	uint64_t count, enabled_for, lost;
};

static struct reading read_event(int fd)
{
	struct reading reading = { 0 };

	return read(fd, &reading, sizeof(reading)) > 0 ? reading : (struct reading){ 0 };
}

void sw_reopen_returned_cpus(struct sw_perf_events *events)
{
	if (events->request->command || events->request->pids.count)
		return;
	for (size_t i = 0; i < events->rings.count; i++) {
		struct sw_ring *ring = &events->rings.items[i];
		const uint64_t before = ring->enabled_for;

		ring->enabled_for = ring->page ? read_event(ring->fd).enabled_for : 0;
		if (ring->enabled_for != before)
			continue;
		unmap(ring);
		ring->enabled_for = 0;
		open_event(events, ring, ALL_TASKS);
	}
}

struct sw_perf_totals sw_stop_events(struct sw_perf_events *events)
{
	struct sw_perf_totals totals = { 0 };

	for (size_t i = 0; i < events->open.count; i++) {
		const struct sw_open_event *event = &events->open.items[i];
		struct reading reading;

		ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
		reading = read_event(event->fd);
		totals.lost_samples += reading.lost;
		if (event->stream == SW_CPU_SAMPLES)
			totals.cpu_nanoseconds += reading.count;
	}
	return totals;
}
