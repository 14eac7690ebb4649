/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The thread that walks a live run's samples. It may have to translate a large file first, and
 * meanwhile another thread must go on emptying the rings, which hold only a moment's samples.
 */
#ifndef SW_PROFILE_SOURCES_PERF_WALKER_H
#define SW_PROFILE_SOURCES_PERF_WALKER_H

#include "profile/sources/perf/consumer.h"

#include <pthread.h>

struct sw_walker_thread {
	struct sw_perf_consumer *consumer; /* is the thread's alone while that runs */
	const struct sw_profile_request *request;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	struct sw_record_queue due;
	uint64_t time; /* up to which it has been given all records */
	bool is_ending;
	uint64_t taken;	  /* so far */
	uint64_t dropped; /* samples that would have been too many to keep waiting */
};

/* Returns 0, or an errno value. */
int sw_walker_start(struct sw_walker_thread *walker, struct sw_perf_consumer *consumer,
		    const struct sw_profile_request *request);

/* Hands over the records up to that time, and gives the number of samples taken so far. */
uint64_t sw_walker_give(struct sw_walker_thread *walker, struct sw_record_queue *queue,
			uint64_t time);

/* Returns when all that it was given has been walked. */
void sw_walker_finish(struct sw_walker_thread *walker);

#endif
