/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/command.h"

#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126 /* as a shell's */
/* Ctrl-C has reached the command too, which gets this long to end. */
#define GRACE_PAUSES 50
#define PAUSE_MICROSECONDS 10000

int sw_command_fork(struct sw_profiled_command *command, char **words, const sigset_t *mask)
{
	int ends[2], error;
	char go;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	*command = (struct sw_profiled_command){ .pid = fork(), .gate = ends[1] };
	error = command->pid < 0 ? errno : 0;
	if (!command->pid) {
		close(ends[1]);
		if (read(ends[0], &go, 1) != 1)
			_exit(EXIT_CANNOT_RUN);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(*words, words);
		sw_fail("%s: %s", *words, strerror(errno));
		_exit(EXIT_CANNOT_RUN);
	}
	close(ends[0]);
	if (error) {
		close(ends[1]);
		command->pid = 0;
	}
	return error;
}

void sw_command_release(struct sw_profiled_command *command)
{
	if (!command->pid)
		return;
	if (write(command->gate, "", 1) != 1)
		sw_warn("cannot start the command: %s", strerror(errno));
	close(command->gate);
}

void sw_command_cancel(struct sw_profiled_command *command)
{
	if (!command->pid)
		return;
	close(command->gate);
	waitpid(command->pid, NULL, 0);
}

bool sw_command_has_ended(struct sw_profiled_command *command)
{
	siginfo_t event = { 0 };

	/* A stop is reported too if another of our threads has caused it, and is left to that. */
	if (command->pid && !command->has_ended &&
	    (waitid(P_PID, (id_t)command->pid, &event, WEXITED | WNOHANG | WNOWAIT) ||
	     (event.si_pid && event.si_code != CLD_TRAPPED)))
		command->has_ended = waitpid(command->pid, &command->wait_status, WNOHANG) != 0;
	return command->has_ended;
}

void sw_command_report(struct sw_profiled_command *command, bool was_interrupted)
{
	if (!command->pid)
		return;
	for (unsigned i = 0; was_interrupted && i < GRACE_PAUSES && !sw_command_has_ended(command);
	     i++)
		usleep(PAUSE_MICROSECONDS);
	if (!sw_command_has_ended(command))
		sw_warn("the profile has ended, but the command goes on, as process %d",
			command->pid);
	else if (WIFSIGNALED(command->wait_status) && !was_interrupted)
		sw_warn("the command was killed by signal %d", WTERMSIG(command->wait_status));
	else if (WIFEXITED(command->wait_status) && command->wait_status)
		sw_warn("the command failed with status %d", WEXITSTATUS(command->wait_status));
}
