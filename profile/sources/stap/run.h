/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs the profiling script in a child `stapwind stap`, with its output in a temporary file.
 * Meanwhile it shows progress, and makes sure that an interrupt ends the script without losing its
 * results.
 */
#ifndef SW_PROFILE_SOURCES_STAP_RUN_H
#define SW_PROFILE_SOURCES_STAP_RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* With neither a pid nor a command, all processes. */
struct sw_profile_request {
	uint64_t pid;
	char **command;
	uint64_t seconds; /* 0 for no limit */
	bool off_cpu;
};

struct sw_profile_run {
	FILE *records; /* for the caller to read and close; null if stap wrote none */
	int wait_status;
	bool interrupted;
};

/* False, with a message, if stap could not be started. SIGINT stays blocked afterwards. */
bool sw_run_profiler(const struct sw_profile_request *request, struct sw_profile_run *run);

#endif
