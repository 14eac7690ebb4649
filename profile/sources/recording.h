/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Samples as they come from any source, before they have names. To name a frame can take seconds of
 * reading DWARF, so while samples arrive a frame is only an offset in a unit, and equal samples are
 * only counted. Memory grows with the distinct stacks, and not with the samples.
 */
#ifndef SW_PROFILE_SOURCES_RECORDING_H
#define SW_PROFILE_SOURCES_RECORDING_H

#include "profile/sources/account.h"
#include "profile/sources/request.h"
#include "profile/sources/units.h"

/* One side's stack. One with no caller is a root: no frame, only how the walk ended. */
struct sw_recorded_stack {
	struct sw_stack stack;
	const char *gap; /* why the stack is not whole, or null */
	bool has_location;
	uint32_t location;
	uint32_t unit;
	struct sw_unit_site site;
};

/* Its texts must come from sw_recorded_text. */
struct sw_recorded_sample {
	struct sw_recorded_stack *user, *kernel; /* null for a side that has no stack */
	const char *process, *thread;
	uint32_t pid, tid;
	uint64_t jit_time; /* if its names depend on the time, by CLOCK_MONOTONIC; else 0 */
};

struct sw_sample_total {
	uint64_t count, weight;
};

struct sw_sleep {
	struct sw_recorded_sample sample;
	uint64_t since; /* 0 if the thread is not asleep */
	bool was_found_asleep;
};

/* A recording can be cut into parts of equal length. Each goes to `take` in the profile. */
struct sw_parts {
	uint64_t length; /* in nanoseconds; 0 for one part */
	void (*take)(void *context, const struct sw_profile *part);
	void *context;
};

struct sw_recording {
	struct sw_profile profile; /* has the last part's samples once the recording is finished */
	struct sw_parts parts;
	uint64_t part_start; /* by the clock of the samples, or 0 before the first */
	struct sw_profile_account account;
	struct sw_profile_view view;
	uint64_t taken;
	struct sw_unit_namer namer;
	struct sw_interner texts;
	SW_VECTOR(struct sw_unit) units;
	struct sw_interner scripts;
	SW_VECTOR(uint32_t) script_units; /* for each of those */
	struct sw_interner sites;
	struct sw_stack_tree stacks;
	struct sw_interner samples;
	SW_VECTOR(struct sw_sample_total) totals;
	struct sw_interner tids; /* numbers `sleeps` */
	SW_VECTOR(struct sw_sleep) sleeps;
};

void sw_recording_init(struct sw_recording *recording, const char *measure,
		       struct sw_profile_view view);
void sw_recording_deinit(struct sw_recording *recording);

/* A copy that is the same for equal texts, and lasts as long as the recording. Null gives null. */
const char *sw_recorded_text(struct sw_recording *recording, const char *text);

uint32_t sw_record_unit(struct sw_recording *recording, struct sw_unit unit);

/* The unit of a Python file, the same for equal paths. */
uint32_t sw_record_script(struct sw_recording *recording, const char *path);

/* The first begins a stack, at its outermost end. The second adds a frame. */
struct sw_recorded_stack *sw_record_root(struct sw_recording *recording, const char *gap);
struct sw_recorded_stack *sw_record_call(struct sw_recording *recording,
					 struct sw_recorded_stack *caller, uint32_t unit,
					 struct sw_unit_site site);

/* False, and nothing is added, if the totals would overflow. */
bool sw_record_sample(struct sw_recording *recording, struct sw_recorded_sample sample,
		      uint64_t count, uint64_t weight);

/*
 * Time off the CPU: each sleep is one sample, which weighs its nanoseconds. A thread that was found
 * asleep may yet turn out to have a record of that sleep's start, which then replaces it.
 */
void sw_record_sleep(struct sw_recording *recording, struct sw_recorded_sample sample,
		     uint64_t time, bool was_found_asleep);
void sw_record_wake(struct sw_recording *recording, uint32_t tid, uint64_t time);
void sw_record_exit(struct sw_recording *recording, uint32_t tid);
void sw_end_sleeps(struct sw_recording *recording, uint64_t time);

/* These take the time by the clock of the samples, which must go as sw_now does. */
void sw_begin_recording(struct sw_recording *recording, uint64_t time);
void sw_end_recording(struct sw_recording *recording, uint64_t time);

static inline bool sw_part_is_due(const struct sw_recording *recording, uint64_t time)
{
	return recording->parts.length && recording->part_start &&
	       time >= recording->part_start + recording->parts.length;
}

/* Names and hands on the part that is due. A sleep that goes on is split at `sleep_time`. */
void sw_end_part(struct sw_recording *recording, uint64_t sleep_time);

/* Names all samples into the profile. */
void sw_recording_finish(struct sw_recording *recording);

#endif
