/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * with_pid PID COMMAND...: starts it without output, and prints its pid. 0 lets the kernel choose.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const pid_t wanted = argc > 2 ? (pid_t)strtol(argv[1], NULL, 10) : -1;
	struct clone_args request = { .exit_signal = SIGCHLD,
				      .set_tid = wanted ? (uintptr_t)&wanted : 0,
				      .set_tid_size = wanted != 0 };
	const long pid = syscall(SYS_clone3, &request, sizeof(request));

	if (pid < 0)
		err(1, "clone3");
	if (pid)
		return printf("%ld\n", pid) < 0;
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	execvp(argv[2], argv + 2);
	return 1;
}
