/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/record/session.h"

#include "calls/format.h"
#include "objfile/locate.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROBUST SW_CALLS_ROBUST SW_CALLS_VERSION ":"
#define FAST SW_CALLS_FAST SW_CALLS_VERSION ":"
#define SUBBUFFERS 4
#define DAEMON_SECONDS 60 /* to become ready */

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* Left to itself, lttng would start a daemon that nobody stops. */
#define LTTNG(...) WORDS("lttng", "--no-sessiond", __VA_ARGS__)

/* In a session of its own, out of the reach of Ctrl-C. Returns 0 after reporting a failure. */
static pid_t start_tool(const char *const *words, int output)
{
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
	error = posix_spawnp(&pid, *words, &actions, &attributes, (char *const *)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (error)
		sw_fail("%s: %s (Debian: lttng-tools)", *words, strerror(error));
	return error ? 0 : pid;
}

/* All the text of a file, which it closes, without the last newline. */
static char *take_text(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *text = sw_calloc(size > 0 ? (size_t)size + 1 : 1, 1);

	if (size > 0 && pread(fd, text, (size_t)size, 0) == size && text[size - 1] == '\n')
		text[size - 1] = 0;
	close(fd);
	return text;
}

enum result { SUCCEEDED, FAILED, NOT_RUN };

static enum result ask(const char *const *words, char **output)
{
	int fd = memfd_create("output", MFD_CLOEXEC), status = -1;
	pid_t pid = start_tool(words, fd);

	if (pid)
		waitpid(pid, &status, 0);
	*output = take_text(fd);
	return !pid ? NOT_RUN : status ? FAILED : SUCCEEDED;
}

static bool tell(const char *const *words)
{
	char *output;
	enum result result = ask(words, &output);

	if (result == FAILED)
		sw_fail("lttng %s failed:\n%s", words[2], output);
	free(output);
	return result == SUCCEEDED;
}

/* Waits for the daemon's SIGUSR1. False if it ends first, or takes too long. */
static bool await_daemon(struct sw_session *session, const sigset_t *signals)
{
	const struct timespec limit = { .tv_sec = DAEMON_SECONDS };
	siginfo_t signal = { 0 };

	while (sigtimedwait(signals, &signal, &limit) > 0 || errno == EINTR) {
		if (waitpid(session->daemon, NULL, WNOHANG) == session->daemon) {
			session->daemon = 0;
			return false;
		}
		if (signal.si_signo == SIGUSR1 && signal.si_pid == session->daemon)
			return true;
	}
	return false;
}

static enum result find_daemon(void)
{
	char *output;
	enum result result = ask(LTTNG("list"), &output);

	free(output);
	return result;
}

/* It loads saved sessions from the empty folder, which is to say none. */
static bool start_daemon(struct sw_session *session, const char *empty_folder)
{
	int fd = memfd_create("output", MFD_CLOEXEC);
	bool is_ready = false;
	sigset_t signals;
	char *output;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	session->daemon = start_tool(
		WORDS("lttng-sessiond", "--no-kernel", "--sig-parent", "--load", empty_folder), fd);
	if (session->daemon)
		is_ready = await_daemon(session, &signals);
	output = take_text(fd);
	/* Somebody else may have started one just now. */
	for (int tries = 0; !is_ready && strstr(output, "already running") && tries < 50; tries++)
		is_ready = usleep(100000) == 0 && find_daemon() == SUCCEEDED;
	if (!is_ready)
		sw_fail("the session daemon did not start%s%s", *output ? ":\n" : "", output);
	free(output);
	return is_ready;
}

/* Creating a session makes it the user's current one, which a file names. This undoes that. */
static bool create_aside(const char *name, const char *folder)
{
	const char *home = getenv("LTTNG_HOME") ? getenv("LTTNG_HOME") : getenv("HOME");
	char *path = sw_asprintf("%s/.lttngrc", home ? home : "");
	int fd = sw_open_regular_file(path);
	bool was_absent = fd < 0 && errno == ENOENT;
	char *before = fd < 0 ? NULL : take_text(fd);
	bool is_created = tell(LTTNG("create", name, "--output", folder));
	FILE *file = before && is_created ? fopen(path, "we") : NULL;

	if (file) {
		fprintf(file, "%s\n", before);
		fclose(file);
	} else if (was_absent && is_created) {
		unlink(path);
	}
	free(before);
	free(path);
	return is_created;
}

static bool add_channel(const char *session, const char *channel, uint64_t kib, bool blocks,
			const char *events)
{
	char size[32], count[16];

	snprintf(size, sizeof(size), "%" PRIu64 "k", kib / SUBBUFFERS);
	snprintf(count, sizeof(count), "%d", SUBBUFFERS);
	return tell(LTTNG("enable-channel", "-u", "-s", session, "--subbuf-size", size,
			  "--num-subbuf", count, "--blocking-timeout", blocks ? "inf" : "0",
			  channel)) &&
	       tell(LTTNG("add-context", "-u", "-s", session, "-c", channel, "-t", "vpid", "-t",
			  "vtid")) &&
	       tell(LTTNG("enable-event", "-u", "-s", session, "-c", channel, events));
}

bool sw_session_open(struct sw_session *session, const struct sw_session_request *request)
{
	enum result found = find_daemon();
	struct timespec now;
	char *name;

	if (found == NOT_RUN || (found == FAILED && !start_daemon(session, request->folder)))
		return false;
	clock_gettime(CLOCK_REALTIME, &now);
	name = sw_asprintf("stapwind-%d-%ld", getpid(), now.tv_nsec);
	if (!create_aside(name, request->folder)) {
		free(name);
		return false;
	}
	session->name = name;
	/* What gives the events their meaning is small, and waits for room rather than be lost. */
	return add_channel(name, "definitions", 1024, true,
			   request->is_fast ? "lttng_ust_statedump:*,lttng_ust_lib:*"
					    : ROBUST "define_*,lttng_ust_statedump:procname") &&
	       add_channel(name, "calls", request->buffer_kib, request->blocks,
			   request->is_fast ? FAST "entry," FAST "exit"
					    : ROBUST "entry," ROBUST "exit") &&
	       tell(LTTNG("start", name));
}

static bool end_session(const char *name)
{
	char *output;
	const char *warning;

	ask(LTTNG("stop", name), &output);
	warning = strstr(output, "Warning: ");
	if (warning && strstr(warning, "discarded"))
		sw_warn("%" PRIu64 " events were lost; --buffer or --block would keep them",
			(uint64_t)strtoull(warning + strlen("Warning: "), NULL, 10));
	free(output);
	return tell(LTTNG("destroy", name));
}

static void stop_daemon(pid_t daemon)
{
	char *sessions;

	if (ask(LTTNG("--mi", "xml", "list"), &sessions) == SUCCEEDED &&
	    strstr(sessions, "<session>")) {
		sw_warn("the session daemon (process %d) stays, since it has other sessions now",
			daemon);
	} else {
		kill(daemon, SIGTERM);
		waitpid(daemon, NULL, 0);
	}
	free(sessions);
}

bool sw_session_close(struct sw_session *session)
{
	bool is_sound = !session->name || end_session(session->name);

	if (session->daemon)
		stop_daemon(session->daemon);
	free(session->name);
	return is_sound;
}
