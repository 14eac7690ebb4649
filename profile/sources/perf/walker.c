/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/walker.h"

#include "profile/sources/sleepers.h"
#include "snapshot/live/task.h"

#include <stdlib.h>

#define MAX_WAITING_BYTES (256U << 20)

/* It is read at once, as any of them may soon exec or end. */
static void read_running_processes(struct sw_tasks *tasks, const struct sw_profile_request *request)
{
	struct sw_thread_ids pids = sw_requested_processes(request);

	for (size_t i = 0; i < pids.count; i++)
		sw_sampled_process(tasks, (uint32_t)pids.items[i]);
	free(pids.items);
	if (request->off_cpu)
		sw_record_sleepers(tasks, request);
}

static void *walk_records(void *argument)
{
	struct sw_walker_thread *walker = argument;
	struct sw_record_queue batch = { 0 }, empty;
	uint64_t time;

	read_running_processes(&walker->consumer->tasks, walker->request);
	for (bool is_last = false; !is_last;) {
		pthread_mutex_lock(&walker->lock);
		walker->taken = walker->consumer->recording->taken;
		while (!walker->due.count && !walker->is_ending &&
		       !sw_part_is_due(walker->consumer->recording, walker->time))
			pthread_cond_wait(&walker->has_work, &walker->lock);
		empty = batch;
		batch = walker->due;
		walker->due = empty;
		is_last = walker->is_ending;
		time = walker->time;
		pthread_mutex_unlock(&walker->lock);
		sw_consume_records(walker->consumer, &batch);
		sw_pass_time(walker->consumer, time);
	}
	free(batch.items);
	return NULL;
}

int sw_walker_start(struct sw_walker_thread *walker, struct sw_perf_consumer *consumer,
		    const struct sw_profile_request *request)
{
	*walker = (struct sw_walker_thread){ .consumer = consumer,
					     .request = request,
					     .lock = PTHREAD_MUTEX_INITIALIZER,
					     .has_work = PTHREAD_COND_INITIALIZER };
	return pthread_create(&walker->thread, NULL, walk_records, walker);
}

static void drop_samples(struct sw_walker_thread *walker, struct sw_record_queue *queue)
{
	size_t kept = 0;

	for (size_t i = 0; i < queue->count; i++) {
		struct perf_event_header *bytes = queue->items[i].bytes;

		if (bytes->type != PERF_RECORD_SAMPLE) {
			queue->items[kept++] = queue->items[i];
			continue;
		}
		walker->dropped++;
		queue->size -= bytes->size;
		free(bytes);
	}
	queue->count = kept;
}

uint64_t sw_walker_give(struct sw_walker_thread *walker, struct sw_record_queue *queue,
			uint64_t time)
{
	uint64_t taken;
	bool has_work;

	pthread_mutex_lock(&walker->lock);
	if (walker->due.size > MAX_WAITING_BYTES)
		drop_samples(walker, queue);
	sw_take_due_records(queue, time, &walker->due);
	taken = walker->taken;
	walker->time = time;
	has_work = walker->due.count || walker->consumer->recording->parts.length;
	pthread_mutex_unlock(&walker->lock);
	if (has_work)
		pthread_cond_signal(&walker->has_work);
	return taken;
}

void sw_walker_finish(struct sw_walker_thread *walker)
{
	pthread_mutex_lock(&walker->lock);
	walker->is_ending = true;
	__atomic_store_n(&walker->consumer->is_ending, true, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&walker->lock);
	pthread_cond_signal(&walker->has_work);
	pthread_join(walker->thread, NULL);
	free(walker->due.items);
}
