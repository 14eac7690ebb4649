/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Stapwind's step in the build of a script's module. stap has generated the module's C, and nothing
 * is compiled yet. The pass finds out what the script needs, replaces stap's unwind data with
 * tables, and writes stapwind_config.h for the runtime.
 */
#ifndef SW_TRANSLATOR_PASS_PASS_H
#define SW_TRANSLATOR_PASS_PASS_H

#include "translator/pass/embed.h"

struct sw_pass_request {
	char *source; /* the path of the script's C; the pass overwrites this text */
	struct sw_target_kernel kernel;
	const char *obstacle; /* what is not supported here, or empty */
};

/* Moves into the source's folder. Returns an exit status, after reporting any failure. */
int sw_run_pass(const struct sw_pass_request *request);

#endif
