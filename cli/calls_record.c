/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind calls record: runs a command with a preload, inside an LTTng session. */
#include "calls/record/daemon.h"
#include "calls/record/session.h"
#include "cli/calls.h"
#include "cli/command.h"
#include "profile/sources/stap/input.h"
#include "util/memory.h"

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

#define DEFAULT_BUFFER_KIB 16384
#define MIN_BUFFER_KIB 16
#define MAX_BUFFER_KIB (1U << 22)
#define OPEN_FOLDERS 8

/* LTTng's helpers for programs that fork or close descriptors, and for following dlopen. */
#define HELPERS "liblttng-ust-fork.so.1:liblttng-ust-fd.so.1"
#define FAST_HELPERS HELPERS ":liblttng-ust-dl.so.1"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 }; /* as a shell's */

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

static int parse_buffer(uint64_t *kib)
{
	if (sw_parse_number(optarg, 10, MAX_BUFFER_KIB, kib) && *kib >= MIN_BUFFER_KIB &&
	    !(*kib & (*kib - 1)))
		return SW_EXIT_OK;
	return sw_fail_usage("calls", "--buffer takes a power of two from %d to %u, not '%s'",
			     MIN_BUFFER_KIB, MAX_BUFFER_KIB, optarg);
}

static int parse_options(int argc, char **argv, struct sw_session_request *request)
{
	static const struct option names[] = { { "fast", no_argument, NULL, 'f' },
					       { "block", no_argument, NULL, 'b' },
					       { "buffer", required_argument, NULL, 's' },
					       { 0 } };
	int option;

	while ((option = sw_next_option(argc, argv, "+:o:", names)) != -1) {
		if (option == '?' || (option == 's' && parse_buffer(&request->buffer_kib)))
			return SW_EXIT_USAGE;
		if (option == 'o')
			request->folder = optarg;
		request->is_fast |= option == 'f';
		request->blocks |= option == 'f' || option == 'b';
	}
	if (!*request->folder)
		return sw_fail_usage("calls", "name the trace's folder with -o DIR");
	return optind < argc ? SW_EXIT_OK : sw_fail_usage("calls", "no command to run");
}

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

int sw_calls_record(int argc, char **argv)
{
	struct sw_session_request request = { .folder = "", .buffer_kib = DEFAULT_BUFFER_KIB };
	int status = parse_options(argc, argv, &request);
	char *preload, *folder;
	bool is_new;

	if (status)
		return status;
	preload = sw_find_preload(request.is_fast ? "libstapwind-calls-fast.so"
						  : "libstapwind-calls.so");
	folder = preload ? prepare_folder(request.folder, &is_new) : NULL;
	request.folder = folder;
	status = folder ? record(&request, preload, argv + optind) : SW_EXIT_FAILURE;
	if (folder && is_new && status)
		nftw(folder, remove_if_empty, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(folder);
	free(preload);
	return status;
}
