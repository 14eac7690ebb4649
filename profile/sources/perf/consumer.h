/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Turns perf's records, in order of time, into a recording. It is the same for a live run and for a
 * file. Each sample is walked as it comes, and its copy of the stack is then dropped.
 */
#ifndef SW_PROFILE_SOURCES_PERF_CONSUMER_H
#define SW_PROFILE_SOURCES_PERF_CONSUMER_H

#include "profile/sources/perf/kernel.h"
#include "profile/sources/perf/order.h"
#include "profile/sources/tasks.h"

struct sw_perf_consumer {
	struct sw_recording *recording;
	struct sw_tasks tasks;
	struct sw_sampled_kernel kernel;
	unsigned machine;	/* the kernel's, as in ELF */
	uint64_t sample_weight; /* of one on a CPU */
	bool is_ending;		/* for interpreter.h */
	uint32_t own_pid;	/* whose sleeps are left out, or 0 */
	struct sw_interner built_paths;
	SW_VECTOR(const char *) build_ids; /* for each of those */
	uint64_t cpu_samples, lost_samples, lost_others, ignored_samples, damaged_records;
};

/* Without `is_live`, the files are looked for below the sysroot, which may be null. */
struct sw_perf_consumer *sw_perf_consumer_create(struct sw_recording *recording, bool is_live,
						 const char *sysroot);

/* For mappings whose own records have no build-id. */
void sw_note_build_id(struct sw_perf_consumer *consumer, const char *path, const char *build_id);

/* Ends the parts of the recording that lie before a time, up to which all records have come. */
void sw_pass_time(struct sw_perf_consumer *consumer, uint64_t time);

/* Empties the queue. */
void sw_consume_records(struct sw_perf_consumer *consumer, struct sw_record_queue *records);

/* Finishes the recording too. */
void sw_perf_consumer_destroy(struct sw_perf_consumer *consumer);

#endif
