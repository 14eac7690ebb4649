/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Errors and warnings for the user, on standard error, and the exit statuses that go with them. */
#ifndef SW_UTIL_MESSAGE_H
#define SW_UTIL_MESSAGE_H

#define SW_MESSAGE_SIZE 4608 /* a path and a cause */

enum sw_exit { SW_EXIT_OK, SW_EXIT_FAILURE, SW_EXIT_USAGE };

/* These print one line, behind "stapwind: ", and return the exit status that goes with it. */
int sw_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int sw_fail_usage(const char *command, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

void sw_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
