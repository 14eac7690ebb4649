/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * When a program gets a fatal signal, the library writes a report with its stack. The heap and any
 * lock may be damaged by then, so the report uses neither, and leaves the symbolizing to a separate
 * process.
 */
#ifndef SW_LIB_CRASH_CRASH_H
#define SW_LIB_CRASH_CRASH_H

#include <signal.h>
#include <ucontext.h>

/*
 * The library runs `stapwind SW_NAMING_COMMAND` and writes it a line for each frame:
 * "NUMBER PC FLAGS ADDRESS BUILD-ID PATH". The numbers are in hex; ADDRESS is PC as linked; a
 * BUILD-ID of "-" is unknown; PATH may be empty. A change to this needs a new name, since the
 * library and the command may be of different releases.
 */
#define SW_NAMING_COMMAND "name-frames"
/* The path of `stapwind`, if it is not the installed one. */
#define SW_COMMAND_VARIABLE "STAPWIND_COMMAND"

struct sw_crash {
	const char *command;
	const char *signal_name;
	const siginfo_t *info;
	const ucontext_t *context;
	int fd;
};

/* Returns once the report is written, or has taken too long. All signals must be blocked. */
void sw_report_crash(const struct sw_crash *crash);

#endif
