/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/record/daemon.h"

#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <lttng/lttng.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define READY_SECONDS 60
#define RIVAL_POLLS 50
#define POLL_MICROSECONDS 100000

/*
 * The daemon gets a process session of its own, where Ctrl-C does not reach it. It loads saved
 * sessions from the empty folder, and so loads none. Returns 0 after reporting a failure.
 */
static pid_t spawn_daemon(const char *empty_folder, int output)
{
	char *const words[] = { "lttng-sessiond", "--no-kernel",	"--sig-parent",
				"--load",	  (char *)empty_folder, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t pid;
	int error;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	error = posix_spawnp(&pid, *words, &actions, &attributes, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (error)
		sw_fail("%s: %s (Debian: lttng-tools)", *words, strerror(error));
	return error ? 0 : pid;
}

/* Waits for the daemon's SIGUSR1. False if that takes too long, or it ends, which clears `own`. */
static bool await_daemon(pid_t *own, const sigset_t *signals)
{
	const struct timespec limit = { .tv_sec = READY_SECONDS };
	siginfo_t signal = { 0 };

	while (sigtimedwait(signals, &signal, &limit) > 0 || errno == EINTR) {
		if (waitpid(*own, NULL, WNOHANG) == *own) {
			*own = 0;
			return false;
		}
		if (signal.si_signo == SIGUSR1 && signal.si_pid == *own)
			return true;
	}
	return false;
}

/* Ours ends at once if somebody has just started another, which may not be listening yet. */
static bool await_rival(void)
{
	for (int i = 0; i < RIVAL_POLLS; i++) {
		if (lttng_session_daemon_alive() > 0)
			return true;
		usleep(POLL_MICROSECONDS);
	}
	return false;
}

static void report_failure(int output)
{
	char text[SW_MESSAGE_SIZE] = "";
	ssize_t size = pread(output, text, sizeof(text) - 1, 0);

	if (size > 0 && text[size - 1] == '\n')
		text[size - 1] = 0;
	sw_fail("the session daemon did not start%s%s", *text ? ":\n" : "", text);
}

bool sw_ensure_daemon(const char *empty_folder, pid_t *own)
{
	bool is_ready = false;
	sigset_t signals;
	int output;

	*own = 0;
	if (lttng_session_daemon_alive() > 0)
		return true;
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	output = memfd_create("output", MFD_CLOEXEC);
	*own = spawn_daemon(empty_folder, output);
	if (*own) {
		is_ready = await_daemon(own, &signals) || (!*own && await_rival());
		if (!is_ready)
			report_failure(output);
	}
	close(output);
	return is_ready;
}

void sw_release_daemon(pid_t own)
{
	struct lttng_session *sessions = NULL;

	if (!own)
		return;
	if (lttng_list_sessions(&sessions) > 0) {
		sw_warn("the session daemon (process %d) stays, since it has other sessions now",
			own);
	} else {
		kill(own, SIGTERM);
		waitpid(own, NULL, 0);
	}
	free(sessions);
}
