/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An LTTng recording session for one run of a traced program. It has two channels: one for the
 * calls, and one for the definitions that give them stacks and names. It is driven through
 * liblttng-ctl, which has no notion of a current session, so the user's own choice of one is left
 * alone. A session daemon must be running: see daemon.h.
 */
#ifndef SW_CALLS_RECORD_SESSION_H
#define SW_CALLS_RECORD_SESSION_H

#include <stdbool.h>
#include <stdint.h>

struct sw_session_request {
	const char *folder; /* absolute, and empty */
	uint64_t buffer_kib;
	bool is_fast;
	bool blocks;
};

/* All zeroes at first. */
struct sw_session {
	char *name; /* null until the session exists */
	struct lttng_handle *handle;
	bool blocks;
};

/* These report their own failures. Close a session even if it has failed to open. */
bool sw_session_open(struct sw_session *session, const struct sw_session_request *request);
bool sw_session_close(struct sw_session *session);

#endif
