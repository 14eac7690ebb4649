/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/request.h"

#include <time.h>

struct sw_thread_ids sw_requested_processes(const struct sw_profile_request *request)
{
	struct sw_thread_ids pids = { 0 };

	for (size_t i = 0; i < request->pids.count; i++)
		*SW_PUSH(pids) = request->pids.items[i];
	return pids.count || request->command ? pids : sw_list_processes();
}

bool sw_requested_processes_have_ended(const struct sw_profile_request *request)
{
	for (size_t i = 0; i < request->pids.count; i++)
		if (sw_process_runs(request->pids.items[i]))
			return false;
	return request->pids.count;
}

uint64_t sw_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SW_NANOSECONDS_A_SECOND + (uint64_t)now.tv_nsec;
}

void sw_await_signals(sigset_t *awaited, sigset_t *mask)
{
	struct sigaction hangup;

	sigemptyset(awaited);
	sigaddset(awaited, SIGINT);
	sigaddset(awaited, SIGTERM);
	sigaddset(awaited, SIGCHLD);
	/* Under nohup it is ignored. */
	if (sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
		sigaddset(awaited, SIGHUP);
	sigprocmask(SIG_BLOCK, awaited, mask);
	/* A shell starts a background job with SIGINT ignored, which our child would inherit. */
	signal(SIGINT, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
}

void sw_end_awaiting_signals(sigset_t mask)
{
	sigaddset(&mask, SIGINT);
	sigprocmask(SIG_SETMASK, &mask, NULL);
}
