/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/tasks.h"

#include "objfile/locate.h"
#include "snapshot/live/task.h"
#include "util/text.h"

#include <stdlib.h>

void sw_tasks_deinit(struct sw_tasks *tasks)
{
	for (uint32_t i = 0; i < tasks->files.problems.count; i++)
		sw_warn_printable("%s; its frames have no names, and their callers are guessed",
				  (const char *)sw_interned(&tasks->files.problems, i));
	for (size_t i = 0; i < tasks->all.count; i++) {
		free(tasks->all.items[i]->space.items);
		free(tasks->all.items[i]);
	}
	free(tasks->all.items);
	free(tasks->units.items);
	sw_interner_deinit(&tasks->tids);
	sw_interpreted_stack_deinit(&tasks->interpreted);
	sw_sampled_files_deinit(&tasks->files);
}

static struct sw_sampled_task *entry_of(struct sw_tasks *tasks, uint32_t tid)
{
	const uint32_t number = sw_intern(&tasks->tids, &tid, sizeof(tid));

	if (number == tasks->all.count) {
		struct sw_sampled_task *task = sw_calloc(1, sizeof(*task));

		task->tid = task->pid = tid;
		task->is_stale = tasks->files.are_live;
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
		*SW_PUSH(tasks->all) = task;
	}
	return tasks->all.items[number];
}

struct sw_sampled_task *sw_task_of(struct sw_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct sw_sampled_task *task = entry_of(tasks, tid);

	if (!task->name) {
		char *name = tasks->files.are_live ? sw_task_name((pid_t)tid) : NULL;

		task->name = sw_recorded_text(tasks->recording, name && *name ? name : "[unknown]");
		free(name);
	}
	if (!task->is_counted) {
		task->pid = pid;
		task->is_counted = true;
		entry_of(tasks, pid)->thread_count++;
	}
	return task;
}

struct sw_sampled_task *sw_sampled_process(struct sw_tasks *tasks, uint32_t pid)
{
	struct sw_sampled_task *process = entry_of(tasks, pid);
	struct sw_thread_ids threads = { 0 };

	if (process->is_stale)
		threads = sw_list_threads((pid_t)pid);
	/* The first thread may have ended, and then has no mappings. */
	if (threads.count)
		sw_space_read_live(&process->space, &tasks->files,
				   threads.items[threads.count - 1]);
	for (size_t i = 0; threads.count && i < process->space.count; i++)
		if (sw_is_jitdump_path(process->space.items[i].file->claim.path))
			sw_note_jitdump(&tasks->recording->namer.jits, pid,
					process->space.items[i].file->claim.path);
	for (size_t i = 0; i < threads.count; i++)
		sw_task_of(tasks, pid, (uint32_t)threads.items[i]);
	process->is_stale = false;
	free(threads.items);
	return process;
}

void sw_note_fork(struct sw_tasks *tasks, const struct sw_sampled_task *parent, uint32_t pid,
		  uint32_t tid, bool shares_code)
{
	struct sw_sampled_task *child = entry_of(tasks, tid);

	child->name = parent->name;
	child->thread_pointer = 0;
	if (pid == tid && pid != parent->pid) {
		child->thread_count = 0;
		child->is_counted = child->is_in_exec = child->is_stale = false;
		if (shares_code)
			sw_space_copy(&child->space,
				      &sw_sampled_process(tasks, parent->pid)->space);
	}
	sw_task_of(tasks, pid, tid);
}

void sw_note_exec(struct sw_tasks *tasks, uint32_t pid)
{
	struct sw_sampled_task *process = entry_of(tasks, pid);

	process->space.count = 0;
	process->is_stale = false;
	process->is_in_exec = true;
	process->thread_pointer = 0;
}

void sw_note_exit(struct sw_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct sw_sampled_task *task = entry_of(tasks, tid), *process = entry_of(tasks, pid);

	sw_record_exit(tasks->recording, tid);
	if (!task->is_counted || !process->thread_count)
		return;
	task->is_counted = false;
	if (--process->thread_count)
		return;
	free(process->space.items);
	process->space = (struct sw_address_space){ 0 };
}

void sw_doubt_mappings(struct sw_tasks *tasks)
{
	for (size_t i = 0; i < tasks->all.count; i++)
		tasks->all.items[i]->is_stale = tasks->files.are_live;
}

struct sw_recorded_sample sw_sample_of(struct sw_tasks *tasks, uint32_t pid, uint32_t tid)
{
	const char *name = sw_task_of(tasks, pid, tid)->name, *first = entry_of(tasks, pid)->name;

	return (struct sw_recorded_sample){
		.process = first ? first : name, .thread = name, .pid = pid, .tid = tid
	};
}

struct sw_frames sw_empty_frames(struct sw_tasks *tasks)
{
	return (struct sw_frames){ .pcs = tasks->pcs, .marks = tasks->marks, .sps = tasks->sps };
}

static uint32_t unit_of(struct sw_tasks *tasks, const struct sw_sampled_file *file)
{
	struct sw_unit unit = { .kind = SW_UNIT_ANONYMOUS };
	char *path;

	while (tasks->units.count <= file->number)
		*SW_PUSH(tasks->units) = 0;
	if (tasks->units.items[file->number])
		return tasks->units.items[file->number] - 1;
	path = sw_path_without_deleted(file->claim.path);
	if (!file->is_generated)
		unit = (struct sw_unit){ SW_UNIT_USER, file->claim.build_id, .path = path,
					 .is_located = true };
	tasks->units.items[file->number] = sw_record_unit(tasks->recording, unit) + 1;
	free(path);
	return tasks->units.items[file->number] - 1;
}

/*
 * Adds those of the first `left` interpreted frames that run within the native frame of this depth.
 */
static struct sw_recorded_stack *record_interpreted(struct sw_tasks *tasks,
						    struct sw_recorded_stack *stack,
						    const struct sw_frames *frames, unsigned depth,
						    size_t *left)
{
	for (const struct sw_named_frame *frame;
	     *left && (frame = &tasks->interpreted.frames.items[*left - 1])->native_depth == depth;
	     --*left)
		stack = sw_record_call(
			tasks->recording, stack, sw_record_script(tasks->recording, frame->file),
			(struct sw_unit_site){ frame->line, frame->name,
					       depth < frames->count &&
						       (frames->marks[depth] & SW_MARK_INEXACT) });
	return stack;
}

struct sw_recorded_stack *sw_record_frames(struct sw_tasks *tasks, const struct sw_sample *sample,
					   const struct sw_frames *frames, const char *gap)
{
	struct sw_recorded_stack *stack = sw_record_root(tasks->recording, gap);
	size_t left = sample->interpreted ? sample->interpreted->frames.count : 0;

	stack = record_interpreted(tasks, stack, frames, frames->count, &left);
	for (unsigned i = frames->count; i--;) {
		struct sw_unit_site site = { sw_frame_site(frames->pcs[i], frames->marks[i]),
					     .inexact = frames->marks[i] & SW_MARK_INEXACT };
		const struct sw_sampled_mapping *mapping =
			sw_space_find(sample->space, site.offset);
		struct sw_sampled_file *file =
			mapping ? mapping->file
				: sw_sampled_file(&tasks->files,
						  &(struct sw_file_claim){ .path = "" });

		if (mapping)
			sw_seek_sampled_file(&tasks->files, file, sample->tid, mapping->range);
		if (mapping && !file->is_generated)
			site.offset += mapping->file_offset - mapping->range.start;
		stack = sw_record_call(tasks->recording, stack, unit_of(tasks, file), site);
		stack = record_interpreted(tasks, stack, frames, i, &left);
	}
	return stack;
}

void sw_hand_over_files(struct sw_tasks *tasks)
{
	for (size_t i = 0; i < tasks->units.count; i++) {
		const struct sw_sampled_file *file = tasks->files.all.items[i];
		char *path =
			tasks->units.items[i] && file->fd >= 0 ? sw_sampled_file_path(file) : NULL;

		if (path)
			tasks->recording->units.items[tasks->units.items[i] - 1].found_path =
				sw_recorded_text(tasks->recording, path);
		free(path);
	}
}
