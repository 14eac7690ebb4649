/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What /proc tells of a thread of another process, without stopping it. */
#ifndef SW_SNAPSHOT_LIVE_TASK_H
#define SW_SNAPSHOT_LIVE_TASK_H

#include "util/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct sw_thread_ids {
	pid_t *items;
	size_t count, capacity;
};

/* The caller frees the items. There are none if the process has gone. */
struct sw_thread_ids sw_list_threads(pid_t pid);
struct sw_thread_ids sw_list_processes(void);

bool sw_process_runs(pid_t pid);

/* A thread's place in user code, which /proc shows only while it sleeps. All zeroes is unknown. */
struct sw_resting_place {
	uint64_t sp, pc;
};

struct sw_resting_place sw_resting_place_of(pid_t tid);

struct sw_task {
	pid_t tid;
	char *name;
	char *state; /* as in "sleeping" */
	struct sw_resting_place place;
	/* As in "do_nanosleep+0x5c/0x150", innermost first. Only root may read them. */
	SW_VECTOR(char *) kernel_frames;
};

/* The texts are empty if the thread has gone. */
void sw_task_init(struct sw_task *task, pid_t tid);
void sw_task_drop_kernel_frames(struct sw_task *task);
void sw_task_deinit(struct sw_task *task);

/* Its name alone, to free. */
char *sw_task_name(pid_t tid);

/* Is it in a sleep that no signal ends? */
bool sw_task_is_uninterruptible(pid_t tid);

/* How often it has left a CPU. */
long sw_task_switches(pid_t tid);

#endif
