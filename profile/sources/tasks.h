/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The processes and threads that samples come from: their names and their code. Records of forks,
 * execs and mappings keep this up to date, and /proc tells of what was there before.
 */
#ifndef SW_PROFILE_SOURCES_TASKS_H
#define SW_PROFILE_SOURCES_TASKS_H

#include "profile/sources/recording.h"
#include "snapshot/sample/walk.h"

#define SW_MAX_RECORDED_FRAMES 8192

/* A thread. The first of a process, whose tid is the pid, also stands for the process. */
struct sw_sampled_task {
	uint32_t tid, pid;
	const char *name;
	bool is_counted; /* among its process's threads */
	unsigned thread_count;
	bool is_in_exec; /* its registers may still be the old program's */
	bool is_stale;	 /* its mappings are to be read from /proc */
	struct sw_address_space space;
	sw_addr thread_pointer; /* once it has been stopped, or 0 */
};

/* Start from all zeroes, and set the recording and the first members of `files`. */
struct sw_tasks {
	struct sw_recording *recording;
	struct sw_sampled_files files;
	struct sw_interner tids;
	SW_VECTOR(struct sw_sampled_task *) all;
	SW_VECTOR(uint32_t) units; /* for each file, its unit plus 1, or 0 */
	sw_addr pcs[SW_MAX_RECORDED_FRAMES];
	sw_u8 marks[SW_MAX_RECORDED_FRAMES];
	sw_addr sps[SW_MAX_RECORDED_FRAMES];
	struct sw_interpreted_stack interpreted;
};

/* Warns of the files that were missing. The recording must have been finished. */
void sw_tasks_deinit(struct sw_tasks *tasks);

/* These add what is not known yet. The second has its mappings. */
struct sw_sampled_task *sw_task_of(struct sw_tasks *tasks, uint32_t pid, uint32_t tid);
struct sw_sampled_task *sw_sampled_process(struct sw_tasks *tasks, uint32_t pid);

void sw_note_fork(struct sw_tasks *tasks, const struct sw_sampled_task *parent, uint32_t pid,
		  uint32_t tid, bool shares_code);
void sw_note_exec(struct sw_tasks *tasks, uint32_t pid);
void sw_note_exit(struct sw_tasks *tasks, uint32_t pid, uint32_t tid);

/* After records have been lost, /proc knows better. */
void sw_doubt_mappings(struct sw_tasks *tasks);

/* A sample of that thread, as yet without stacks. */
struct sw_recorded_sample sw_sample_of(struct sw_tasks *tasks, uint32_t pid, uint32_t tid);

/* Room for a walk, and then its frames as a recorded stack. */
struct sw_frames sw_empty_frames(struct sw_tasks *tasks);
struct sw_recorded_stack *sw_record_frames(struct sw_tasks *tasks, const struct sw_sample *sample,
					   const struct sw_frames *frames, const char *gap);

/* Tells the recording where the files were found. It must come before that is finished. */
void sw_hand_over_files(struct sw_tasks *tasks);

#endif
