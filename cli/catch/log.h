/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where reports go: a file that they are appended to, or a standard stream. Several processes may
 * have one to add at the same moment, so each is composed in a memory file and then added whole.
 */
#ifndef SW_CLI_CATCH_LOG_H
#define SW_CLI_CATCH_LOG_H

#include <stdbool.h>

struct sw_log {
	int fd;
	char *path; /* absolute; null unless it is a regular file that was named */
};

/* Creates the file if need be. False after reporting why not. */
bool sw_log_open(struct sw_log *log, const char *path);

/*
 * Adds the contents of `report`. If a file cannot take all of it, it takes none, and the report and
 * the cause go to standard error. False if it did not reach the log.
 */
bool sw_log_add(const struct sw_log *log, int report);

#endif
