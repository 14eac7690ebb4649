/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * By the time that a program crashes, it may have closed its standard error, changed its root
 * folder or dropped its rights. The watcher is a process beside it that still has all three. It
 * takes drafts over a socket (see lib/crash/crash.h), adds the names, and writes the reports.
 *
 * It ends with the command, or if reports go to a file, with the last of the command's descendants.
 */
#ifndef SW_CLI_CATCH_WATCHER_H
#define SW_CLI_CATCH_WATCHER_H

#include "cli/catch/log.h"

/*
 * Watches this process, which is about to become the command in `words`, and tells it so in the
 * environment. Unless `hang_seconds` is 0, a command that runs for longer is reported too. False,
 * with errno set, if there is no watcher.
 */
bool sw_start_watcher(const struct sw_log *log, unsigned hang_seconds, char **words);

#endif
