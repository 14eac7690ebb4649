/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/sleepers.h"

#include "runtime/unwind/cpu/machines.h"
#include "snapshot/live/process.h"
#include "snapshot/live/task.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sleeper {
	pid_t pid;
	struct sw_task task;
	long switches;
	uint64_t since;
};

typedef SW_VECTOR(struct sleeper) sleeper_list;

static void list_sleepers(sleeper_list *sleepers, pid_t pid)
{
	struct sw_thread_ids threads = sw_list_threads(pid);

	for (size_t i = 0; i < threads.count; i++) {
		struct sleeper sleeper = { pid, .since = sw_now() };

		sleeper.switches = sw_task_switches(threads.items[i]);
		sw_task_init(&sleeper.task, threads.items[i]);
		if (*sleeper.task.state && strcmp(sleeper.task.state, "running") != 0 &&
		    strcmp(sleeper.task.state, "zombie") != 0)
			*SW_PUSH(*sleepers) = sleeper;
		else
			sw_task_deinit(&sleeper.task);
	}
	free(threads.items);
}

static bool has_stayed_asleep(const struct sleeper *sleeper)
{
	const struct sw_resting_place place = sw_resting_place_of(sleeper->task.tid);

	return place.pc == sleeper->task.place.pc && place.sp == sleeper->task.place.sp &&
	       sw_task_switches(sleeper->task.tid) == sleeper->switches;
}

static struct sw_recorded_stack *user_stack(struct sw_tasks *tasks, const struct sleeper *sleeper)
{
	struct sw_sample sample = {
		.files = &tasks->files,
		.space = &sw_sampled_process(tasks, (uint32_t)sleeper->pid)->space,
		.tid = sleeper->task.tid,
		.cpu = sw_cpu_for_machine(sw_program_header(sleeper->task.tid).e_machine),
		.registers.pc = sleeper->task.place.pc,
		.is_at_rest = true,
		.interpreted = tasks->recording->view.shows_only_native ? NULL : &tasks->interpreted
	};
	struct sw_frames frames = sw_empty_frames(tasks);
	const char *gap;

	if (!sample.space->count)
		return NULL;
	if (!sample.cpu || !sample.registers.pc)
		return sw_record_root(tasks->recording, "no right to trace it");
	sw_register_set(&sample.registers, sample.cpu->sp, sleeper->task.place.sp);
	gap = sw_walk_sample(&sample, &frames, SW_MAX_RECORDED_FRAMES);
	if (!has_stayed_asleep(sleeper)) {
		frames.count = 1;
		sample.interpreted = NULL;
		gap = "woke as it was read";
	}
	return sw_record_frames(tasks, &sample, &frames, gap);
}

static struct sw_recorded_stack *kernel_stack(struct sw_recording *recording,
					      const struct sw_task *task, uint32_t unit)
{
	struct sw_recorded_stack *stack =
		task->kernel_frames.count ? sw_record_root(recording, NULL) : NULL;

	for (size_t i = task->kernel_frames.count; i--;) {
		char *name = task->kernel_frames.items[i];

		name[strcspn(name, "+")] = 0;
		stack = sw_record_call(recording, stack, unit,
				       (struct sw_unit_site){ .symbol = name });
	}
	return stack;
}

void sw_record_sleepers(struct sw_tasks *tasks, const struct sw_profile_request *request)
{
	struct sw_recording *recording = tasks->recording;
	const uint32_t unit =
		sw_record_unit(recording, (struct sw_unit){ .kind = SW_UNIT_ANONYMOUS });
	struct sw_thread_ids all = sw_requested_processes(request);
	sleeper_list sleepers = { 0 };

	/* All are noted first, since a walk may have to wait for a table. */
	for (size_t i = 0; i < all.count; i++)
		if (all.items[i] != getpid())
			list_sleepers(&sleepers, all.items[i]);
	for (size_t i = 0; i < sleepers.count; i++) {
		struct sleeper *sleeper = &sleepers.items[i];
		struct sw_recorded_sample sample =
			sw_sample_of(tasks, (uint32_t)sleeper->pid, (uint32_t)sleeper->task.tid);

		sample.user = user_stack(tasks, sleeper);
		sample.kernel = kernel_stack(recording, &sleeper->task, unit);
		sw_record_sleep(recording, sample, sleeper->since, true);
		sw_task_deinit(&sleeper->task);
	}
	free(sleepers.items);
	free(all.items);
}
