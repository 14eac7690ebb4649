/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The command that is profiled. It is forked first, and waits until the sampling is ready for it.
 */
#ifndef SW_PROFILE_SOURCES_COMMAND_H
#define SW_PROFILE_SOURCES_COMMAND_H

#include <signal.h>
#include <stdbool.h>

/* All zeroes is no command. */
struct sw_profiled_command {
	pid_t pid;
	int gate;
	bool has_ended;
	int wait_status;
};

/* It gets that signal mask. Returns 0, or an errno value. */
int sw_command_fork(struct sw_profiled_command *command, char **words, const sigset_t *mask);

/* One of these must follow. */
void sw_command_release(struct sw_profiled_command *command);
void sw_command_cancel(struct sw_profiled_command *command);

bool sw_command_has_ended(struct sw_profiled_command *command);

/* For when the profile has ended: says if the command has failed, or goes on. */
void sw_command_report(struct sw_profiled_command *command, bool was_interrupted);

#endif
