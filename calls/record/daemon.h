/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * LTTng's sessions live in a session daemon. A recording uses the daemon that is running. If there
 * is none it starts one, and stops it again at the end.
 */
#ifndef SW_CALLS_RECORD_DAEMON_H
#define SW_CALLS_RECORD_DAEMON_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * False after reporting a failure. Either way `own` is the daemon that it started, or 0. SIGUSR1
 * and SIGCHLD stay blocked afterwards.
 */
bool sw_ensure_daemon(const char *empty_folder, pid_t *own);

/* Stops that daemon, if there is one, unless somebody has made a session in it meanwhile. */
void sw_release_daemon(pid_t own);

#endif
