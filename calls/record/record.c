/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/record/record.h"

#include "calls/record/daemon.h"
#include "util/memory.h"
#include "util/message.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPEN_FOLDERS 8

/* LTTng's helpers for programs that fork or close descriptors, and for following dlopen. */
#define HELPERS "liblttng-ust-fork.so.1:liblttng-ust-fd.so.1"
#define FAST_HELPERS HELPERS ":liblttng-ust-dl.so.1"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 }; /* as a shell's */

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

/* Makes sure of an empty folder. Returns its absolute path, or null after reporting why not. */
static char *prepare_folder(const char *path, bool *is_new)
{
	struct dirent *entry;
	char *absolute = NULL;
	DIR *folder;

	*is_new = mkdir(path, 0777) == 0;
	folder = *is_new || errno == EEXIST ? opendir(path) : NULL;
	if (folder) {
		while ((entry = readdir(folder)) &&
		       (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
			;
		closedir(folder);
		errno = ENOTEMPTY;
		if (!entry && access(path, W_OK) == 0)
			absolute = realpath(path, NULL);
	}
	if (!absolute)
		sw_fail("%s: %s", path, strerror(errno));
	return absolute;
}

/* LTTng makes folders even if nothing is recorded. */
static int remove_if_empty(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)place;
	if (type == FTW_DP)
		rmdir(path);
	return 0;
}

static void set_environment(const char *preload, bool is_fast)
{
	const char *others = getenv("LD_PRELOAD");
	char *list = sw_asprintf("%s%s%s:%s", others ? others : "", others && *others ? ":" : "",
				 preload, is_fast ? FAST_HELPERS : HELPERS);

	setenv("LD_PRELOAD", list, 1);
	setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 1);
	/* On a busy machine, the default of 3 seconds would let a program start untraced. */
	setenv("LTTNG_UST_REGISTER_TIMEOUT", "30000", 0);
	free(list);
}

static int wait_for_command(pid_t pid, const sigset_t *signals)
{
	siginfo_t signal;
	int status;

	while (waitpid(pid, &status, WNOHANG) != pid)
		/* What the terminal sends has reached the command too. */
		if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
		    signal.si_code != SI_KERNEL)
			kill(pid, signal.si_signo);
	return WIFSIGNALED(status) ? EXIT_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Returns its pid, or 0 with errno set. */
static pid_t start_command(char **words, const char *preload, bool is_fast, const sigset_t *mask)
{
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	set_environment(preload, is_fast);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(&pid, *words, NULL, &attributes, words, environ);
	posix_spawnattr_destroy(&attributes);
	errno = error;
	return error ? 0 : pid;
}

static int pending_stop_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < sizeof(stop_signals) / sizeof(*stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]))
			return stop_signals[i];
	return 0;
}

/* Signals stay blocked throughout, so that none can cut the clean-up short. */
static int record(const struct sw_session_request *request, const char *preload, char **words)
{
	struct sw_session session = { 0 };
	sigset_t signals, mask, broken_pipe;
	int status = SW_EXIT_FAILURE;
	pid_t daemon, pid;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < sizeof(stop_signals) / sizeof(*stop_signals); i++)
		sigaddset(&signals, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &mask);
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_BLOCK, &broken_pipe, NULL);
	if (!sw_ensure_daemon(request->folder, &daemon) || !sw_session_open(&session, request)) {
		status = SW_EXIT_FAILURE;
	} else if (pending_stop_signal()) {
		status = EXIT_SIGNAL + pending_stop_signal();
	} else if ((pid = start_command(words, preload, request->is_fast, &mask))) {
		status = wait_for_command(pid, &signals);
	} else {
		status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		sw_fail("%s: %s", *words, strerror(errno));
	}
	if (!sw_session_close(&session) && !status)
		status = SW_EXIT_FAILURE;
	sw_release_daemon(daemon);
	return status;
}

int sw_record_calls(struct sw_session_request request, const char *preload, char **words)
{
	bool is_new;
	char *folder = prepare_folder(request.folder, &is_new);
	int status;

	if (!folder)
		return SW_EXIT_FAILURE;
	request.folder = folder;
	status = record(&request, preload, words);
	if (is_new && status)
		nftw(folder, remove_if_empty, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(folder);
	return status;
}
