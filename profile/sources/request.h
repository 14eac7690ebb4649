/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What to profile, and how. Both back ends take the same request. */
#ifndef SW_PROFILE_SOURCES_REQUEST_H
#define SW_PROFILE_SOURCES_REQUEST_H

#include "snapshot/live/task.h"
#include "util/memory.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define SW_NANOSECONDS_A_SECOND 1000000000ULL

/* Which sides of a stack are wanted. */
struct sw_profile_view {
	bool omits_user, omits_kernel;
	bool shows_only_native; /* and not the frames of an interpreted language */
};

/* With neither pids nor a command, all processes. */
struct sw_profile_request {
	SW_VECTOR(pid_t) pids;
	char **command;
	uint64_t seconds; /* 0 for no limit */
	uint64_t rate;	  /* samples a second */
	bool on_cpu, off_cpu;
	bool is_for_jit;
	struct sw_profile_view view;
};

static inline uint64_t sw_sample_period(const struct sw_profile_request *request)
{
	return SW_NANOSECONDS_A_SECOND / request->rate;
}

/*
 * Those that run already: all, the named ones, or for a command none. The caller frees the items.
 */
struct sw_thread_ids sw_requested_processes(const struct sw_profile_request *request);

/* False unless it names some. */
bool sw_requested_processes_have_ended(const struct sw_profile_request *request);

/* CLOCK_MONOTONIC, in nanoseconds. */
uint64_t sw_now(void);

/* Blocks the signals that end a profile, and SIGCHLD. Gives those, and the mask as it was. */
void sw_await_signals(sigset_t *awaited, sigset_t *mask);

/* Restores the mask, but for SIGINT: one Ctrl-C too many must not cost the result. */
void sw_end_awaiting_signals(sigset_t mask);

#endif
