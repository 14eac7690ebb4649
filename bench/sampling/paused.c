/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * paused THREADS COMMAND...: runs the command with this process's id as its last argument, and
 * prints the longest time for which the first thread stood still meanwhile, in milliseconds.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *waits(void *unused)
{
	pause();
	return unused;
}

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	double longest = 0, before;
	pthread_t thread;
	char pid[16];
	int status;

	for (long i = strtol(argv[1], NULL, 10); i > 1; i--)
		pthread_create(&thread, NULL, waits, NULL);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	snprintf(pid, sizeof(pid), "%d", getpid());
	memmove(argv + 1, argv + 2, (size_t)(argc - 2) * sizeof(*argv));
	argv[argc - 1] = pid;
	if (!fork()) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		_exit(execvp(argv[1], argv + 1));
	}
	/* It sleeps, so that it gets a CPU at once when it may run. */
	for (before = milliseconds(); !waitpid(-1, &status, WNOHANG);) {
		const double now = (usleep(50), milliseconds());

		longest = now - before > longest ? now - before : longest;
		before = now;
	}
	printf("%.1f\n", longest);
	return status != 0;
}
