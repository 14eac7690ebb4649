/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/threads.h"

#include "cli/catch/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAUSE_MICROSECONDS 1000
#define MAX_PAUSES 3000

static bool is_held(const struct sw_held_threads *threads, pid_t id)
{
	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].id == id)
			return true;
	return false;
}

static char *refusal(pid_t id, int error)
{
	const long tracer = sw_process_status(id, "TracerPid");

	if (tracer)
		return sw_asprintf("process %ld is already tracing it", tracer);
	return sw_asprintf("cannot stop it: %s%s", strerror(error),
			   error == EPERM && geteuid() ? "; try as root" : "");
}

static char *interrupt_new_threads(struct sw_held_threads *threads, pid_t pid)
{
	DIR *tasks = fdopendir(sw_open_in_proc(pid, "task"));
	char *problem = NULL;

	if (!tasks)
		return sw_asprintf("%s", strerror(ESRCH));
	for (struct dirent *entry; !problem && (entry = readdir(tasks));) {
		const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
		int error;

		if (!id || is_held(threads, id))
			continue;
		error = ptrace(PTRACE_SEIZE, id, 0, 0) ? errno : 0;
		if (!error) {
			ptrace(PTRACE_INTERRUPT, id, 0, 0);
			*SW_PUSH(*threads) = (struct sw_held_thread){ .id = id };
		} else if (sw_process_status(id, "FDSize")) { /* else it has ended */
			problem = refusal(id, error);
		}
	}
	closedir(tasks);
	return problem;
}

/* False if a thread has yet to stop. */
static bool note_stops(struct sw_held_threads *threads)
{
	bool all = true;

	for (size_t i = 0; i < threads->count; i++) {
		struct sw_held_thread *thread = &threads->items[i];
		int status = 0;

		if (thread->is_stopped || thread->has_ended)
			continue;
		if (!waitpid(thread->id, &status, __WALL | WNOHANG)) {
			all = false;
			continue;
		}
		thread->is_stopped = WIFSTOPPED(status);
		thread->has_ended = !thread->is_stopped;
		if (thread->is_stopped && status >> 16 != PTRACE_EVENT_STOP)
			thread->signal = WSTOPSIG(status);
	}
	return all;
}

static void forget_ended(struct sw_held_threads *threads)
{
	size_t kept = 0;

	for (size_t i = 0; i < threads->count; i++)
		if (!threads->items[i].has_ended)
			threads->items[kept++] = threads->items[i];
	threads->count = kept;
}

char *sw_hold_threads(struct sw_held_threads *threads, pid_t pid)
{
	unsigned pauses = 0;
	size_t known;
	char *problem;

	/* A thread may start another before it stops. */
	do {
		known = threads->count;
		problem = interrupt_new_threads(threads, pid);
		while (!note_stops(threads) && pauses++ < MAX_PAUSES)
			usleep(PAUSE_MICROSECONDS);
	} while (!problem && threads->count > known && pauses < MAX_PAUSES);
	forget_ended(threads);
	return problem || threads->count ? problem : sw_asprintf("it has ended");
}

void sw_release_threads(const struct sw_held_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		ptrace(PTRACE_DETACH, threads->items[i].id, 0, (long)threads->items[i].signal);
}
