/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Preloaded into stapio, it makes a rare race certain: the main thread passes SIGCHLD on, so that
 * a thread that reads the output handles it.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The readers start last. */
static long newest_thread(void)
{
	DIR *threads = opendir("/proc/self/task");
	const struct dirent *entry;
	long thread = 0;

	if (!threads)
		abort();
	while ((entry = readdir(threads)))
		thread = strtol(entry->d_name, NULL, 10);
	closedir(threads);
	return thread;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
pid_t waitpid(pid_t pid, int *status, int options)
{
	const int is_handler =
		pid == -1 && options == WNOHANG && !strcmp(program_invocation_short_name, "stapio");
	pid_t reaped;

	if (is_handler && syscall(SYS_gettid) == getpid()) {
		syscall(SYS_tgkill, getpid(), newest_thread(), SIGCHLD);
		return 0;
	}
	reaped = wait4(pid, status, options, NULL);
	if (is_handler && reaped > 0)
		dprintf(STDERR_FILENO, "another thread has reaped a child\n");
	return reaped;
}

/* Otherwise a reader takes the signal only while it has output to pass on. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
	__typeof__(ppoll) *real_ppoll = dlsym(RTLD_NEXT, "ppoll");
	sigset_t blocked;

	if (!mask)
		return real_ppoll(files, count, timeout, NULL);
	blocked = *mask;
	sigdelset(&blocked, SIGCHLD);
	return real_ppoll(files, count, timeout, &blocked);
}
