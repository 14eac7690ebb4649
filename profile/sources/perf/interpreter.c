/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/interpreter.h"

#include "snapshot/live/task.h"
#include "snapshot/live/threads.h"

/* After so long, the thread's stack says little of the sample's. */
#define MAX_DELAY (SW_NANOSECONDS_A_SECOND / 10)
#define TOO_LATE "too late for Python's frames"

static bool is_at(const struct sw_sample *sample, uint64_t pc, uint64_t sp)
{
	return sample->registers.pc == pc && sample->registers.values[sample->cpu->sp] == sp;
}

static bool rests_where_sampled(const struct sw_sample *sample)
{
	const struct sw_resting_place place = sw_resting_place_of(sample->tid);

	return is_at(sample, place.pc, place.sp);
}

/* These two give false if they have left the frames as they were. */

static bool walk_sleeper(struct sw_sample *sample, struct sw_frames *frames, const char **gap)
{
	const long switches = sw_task_switches(sample->tid);

	if (!rests_where_sampled(sample))
		return false;
	*gap = sw_walk_sample(sample, frames, SW_MAX_RECORDED_FRAMES);
	if (rests_where_sampled(sample) && sw_task_switches(sample->tid) == switches)
		return true;
	sample->is_at_rest = false;
	sample->interpreted = NULL;
	*gap = sw_walk_sample(sample, frames, SW_MAX_RECORDED_FRAMES);
	return false;
}

static bool walk_stopped(struct sw_python_sample *python, struct sw_sample *sample,
			 struct sw_frames *frames, const char **gap)
{
	struct sw_held_thread thread;
	struct sw_registers registers;
	bool is_read;

	if (python->is_sleep || sw_now() - python->time > MAX_DELAY ||
	    __atomic_load_n(python->is_ending, __ATOMIC_RELAXED) ||
	    !sw_hold_thread(&thread, sample->tid, python->is_ending))
		return false;
	is_read = sw_read_held_registers(sample->tid, sample->cpu, &registers,
					 &sample->thread_pointer);
	if (is_read) {
		python->has_moved = !is_at(sample, registers.pc, registers.values[sample->cpu->sp]);
		sample->registers = registers;
		sample->stack_size = 0;
		*gap = sw_walk_sample(sample, frames, SW_MAX_RECORDED_FRAMES);
	}
	sw_release_threads(&(struct sw_held_threads){ .items = &thread, .count = 1 });
	return is_read;
}

struct sw_recorded_stack *sw_record_python_sample(struct sw_tasks *tasks,
						  struct sw_python_sample *python,
						  struct sw_sample sample, struct sw_frames *frames,
						  const char *gap)
{
	struct sw_sampled_task *task = sw_task_of(tasks, python->pid, (uint32_t)sample.tid);

	sample.is_at_rest = true;
	sample.chain = sw_cursor_over(NULL, 0);
	sample.interpreted = &tasks->interpreted;
	sample.thread_pointer = task->thread_pointer;
	if (sw_resting_place_of(sample.tid).pc ? !walk_sleeper(&sample, frames, &gap)
					       : !walk_stopped(python, &sample, frames, &gap)) {
		sample.interpreted = NULL;
		gap = gap ? gap : TOO_LATE;
	}
	task->thread_pointer = sample.thread_pointer;
	return sw_record_frames(tasks, &sample, frames, gap);
}
