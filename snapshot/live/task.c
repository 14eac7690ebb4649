/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/task.h"

#include "snapshot/live/process.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Closes it. */
static struct sw_thread_ids list_ids(DIR *folder)
{
	struct sw_thread_ids threads = { 0 };

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (isdigit((unsigned char)*entry->d_name))
			*SW_PUSH(threads) = (pid_t)strtol(entry->d_name, NULL, 10);
	if (folder)
		closedir(folder);
	return threads;
}

struct sw_thread_ids sw_list_threads(pid_t pid)
{
	return list_ids(fdopendir(sw_open_in_proc(pid, "task")));
}

struct sw_thread_ids sw_list_processes(void)
{
	return list_ids(opendir("/proc"));
}

/* A zombie has no table of descriptors. Its other threads may still run. */
bool sw_process_runs(pid_t pid)
{
	return sw_process_status(pid, "FDSize") || sw_process_status(pid, "Threads") > 1;
}

/* A file of /proc/TID without its last newline, to free. Empty if it cannot be read. */
static char *read_text(pid_t tid, const char *name)
{
	FILE *file = fdopen(sw_open_in_proc(tid, name), "r");
	size_t capacity = 0;
	char *text = NULL;
	const ssize_t size = file ? getdelim(&text, &capacity, 0, file) : 0;

	if (file)
		fclose(file);
	if (size <= 0) {
		free(text);
		return sw_calloc(1, 1);
	}
	if (text[size - 1] == '\n')
		text[size - 1] = 0;
	return text;
}

/* The line is "running", or ends in these two. */
struct sw_resting_place sw_resting_place_of(pid_t tid)
{
	char *line = read_text(tid, "syscall"), *space = strrchr(line, ' ');
	struct sw_resting_place place = { 0 };

	if (space) {
		place.pc = strtoull(space, NULL, 16);
		*space = 0;
		place.sp = strtoull(strrchr(line, ' ') ? strrchr(line, ' ') : "", NULL, 16);
	}
	free(line);
	return place;
}

/* The line is as in "State:\tS (sleeping)". A name cannot imitate it: its newlines are escaped. */
static char *read_state(pid_t tid)
{
	static const char label[] = "\nState:\t? (";
	char *status = read_text(tid, "status"), *line = strstr(status, "\nState:\t");
	const char *text = line && strlen(line) > strlen(label) ? line + strlen(label) : "";
	char *state = sw_asprintf("%.*s", (int)strcspn(text, ")\n"), text);

	free(status);
	return state;
}

char *sw_task_name(pid_t tid)
{
	return read_text(tid, "comm");
}

void sw_task_init(struct sw_task *task, pid_t tid)
{
	char *stack, *rest;

	*task = (struct sw_task){ .tid = tid,
				  .name = sw_task_name(tid),
				  .state = read_state(tid),
				  .place = sw_resting_place_of(tid) };
	rest = stack = read_text(tid, "stack");
	/* Each line is as in "[<0>] do_nanosleep+0x5c/0x150". */
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, ' '))
			*SW_PUSH(task->kernel_frames) = sw_asprintf("%s", strchr(line, ' ') + 1);
	free(stack);
}

void sw_task_drop_kernel_frames(struct sw_task *task)
{
	while (task->kernel_frames.count)
		free(task->kernel_frames.items[--task->kernel_frames.count]);
}

void sw_task_deinit(struct sw_task *task)
{
	sw_task_drop_kernel_frames(task);
	free(task->kernel_frames.items);
	free(task->name);
	free(task->state);
}

bool sw_task_is_uninterruptible(pid_t tid)
{
	char *state = read_state(tid);
	const bool is = !strcmp(state, "disk sleep") || !strcmp(state, "idle");

	free(state);
	return is;
}

long sw_task_switches(pid_t tid)
{
	return sw_process_status(tid, "voluntary_ctxt_switches") +
	       sw_process_status(tid, "nonvoluntary_ctxt_switches");
}
