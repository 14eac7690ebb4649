/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Python's frames are on the heap, so a sample lacks them, and they cannot be read from a thread
 * that runs. A thread that still sleeps where it was sampled is read as it is. One that runs is
 * stopped, and its stack of that moment stands for the sample's.
 */
#ifndef SW_PROFILE_SOURCES_PERF_INTERPRETER_H
#define SW_PROFILE_SOURCES_PERF_INTERPRETER_H

#include "profile/sources/tasks.h"

struct sw_python_sample {
	uint32_t pid;
	uint64_t time;
	bool is_sleep;
	const bool *is_ending; /* another thread sets it, once nothing may be waited for */
	bool has_moved;	       /* set if the stack is of a later moment */
};

/* For a sample whose walk has met an interpreter. `frames` and `gap` are from that walk. */
struct sw_recorded_stack *sw_record_python_sample(struct sw_tasks *tasks,
						  struct sw_python_sample *python,
						  struct sw_sample sample, struct sw_frames *frames,
						  const char *gap);

#endif
