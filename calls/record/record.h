/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Records the calls of one command. The command runs with a preloaded library that turns the hooks
 * of -finstrument-functions into LTTng events, inside a session that exists only for this run.
 * However the run ends, LTTng is left as it was found.
 */
#ifndef SW_CALLS_RECORD_RECORD_H
#define SW_CALLS_RECORD_RECORD_H

#include "calls/record/session.h"

/*
 * Here the request's folder may be relative, or not yet exist. Returns the command's exit status
 * as a shell would give it, or 1 after reporting a failure. The signals that end a program stay
 * blocked afterwards.
 */
int sw_record_calls(struct sw_session_request request, const char *preload, char **words);

#endif
