/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One LTTng recording session, and a session daemon for it if none runs. */
#ifndef SW_CALLS_RECORD_SESSION_H
#define SW_CALLS_RECORD_SESSION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct sw_session_request {
	const char *folder; /* absolute, and empty */
	uint64_t buffer_kib;
	bool is_fast;
	bool blocks;
};

/* All zeroes at first. It holds only what this process has started. */
struct sw_session {
	pid_t daemon;
	char *name;
};

/* These report their own failures. Close a session even if it has failed to open. */
bool sw_session_open(struct sw_session *session, const struct sw_session_request *request);
bool sw_session_close(struct sw_session *session);

#endif
