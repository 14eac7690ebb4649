/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The text of a crash report: a heading, the frames, why they end, and the registers. It is written
 * as a draft for a process that will add the names (see crash.h), or else bare, for the user. The
 * storage is static, since one thread reports at a time. Signal-safe.
 */
#ifndef SW_LIB_CRASH_REPORT_H
#define SW_LIB_CRASH_REPORT_H

#include "lib/crash/crash.h"

#include <limits.h>
#include <signal.h>
#include <ucontext.h>

/* The variables of crash.h, copied before the program could change them. "" is unset. */
struct sw_crash_settings {
	char command[PATH_MAX];
	char output[PATH_MAX];
	char secret[SW_WATCHER_SECRET_DIGITS + 1];
	uid_t user;
};

struct sw_crash {
	const struct sw_crash_settings *settings;
	const char *signal_name;
	const siginfo_t *info;
	const ucontext_t *context;
	long process, thread;
	int fd;
};

enum sw_report_form { SW_REPORT_BARE, SW_REPORT_DRAFT, SW_REPORT_DRAFT_FOR_WATCHER };

/* Takes the stack that later reports show. */
void sw_report_take_stack(const struct sw_crash *crash);

/* Frees it. Until the next is taken, reports say that the stack is missing. */
void sw_report_drop_stack(void);

void sw_report_write(const struct sw_crash *crash, enum sw_report_form form, int fd);

#endif
