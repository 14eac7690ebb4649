/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/stap/run.h"

#include "profile/sources/stap/input.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 200 * 1000 * 1000, GRACE_TICKS = 10, REPORTS_PER_LOG_LINE = 10 };

struct watch {
	struct sw_profile_run *run;
	char *path;
	pid_t child;
	unsigned reports;
	unsigned ticks_to_interrupt; /* 0 if none is due */
};

/* stap splits its -c argument as a shell would. */
static char *quote_command(char **words)
{
	SW_VECTOR(char) text = { 0 };

	for (; *words; words++) {
		*SW_PUSH(text) = '\'';
		for (const char *at = *words; *at; at++) {
			/* End the quotes, add an escaped one, and start them again. */
			for (const char *extra = *at == '\'' ? "'\\'" : ""; *extra; extra++)
				*SW_PUSH(text) = *extra;
			*SW_PUSH(text) = *at;
		}
		*SW_PUSH(text) = '\'';
		*SW_PUSH(text) = words[1] ? ' ' : '\0';
	}
	return text.items;
}

/* Returns an errno value. */
static int start_stap(struct watch *watch, const struct sw_profile_request *request,
		      const sigset_t *mask)
{
	char *seconds = sw_asprintf("seconds=%" PRIu64, request->seconds);
	char *target = request->command ? quote_command(request->command)
					: sw_asprintf("%" PRIu64, request->pid);
	char *target_option = request->command ? "-c" : request->pid ? "-x" : NULL;
	char *off_cpu = request->off_cpu ? "1" : "0";
	char script[] = SW_DATADIR "/profile/sources/stap/profile.stp";
	/* One probe prints the whole profile, which exceeds stap's default limits. */
	char *arguments[] = { "stapwind",
			      "stap",
			      script,
			      off_cpu,
			      "-g",
			      "--suppress-time-limits",
			      "-s32",
			      "-DMAXSKIPPED=2000000000",
			      "-DMAXBACKTRACE=512",
			      "-DSTAPWIND_MAX_IDS=2097152",
			      "-o",
			      watch->path,
			      "-G",
			      seconds,
			      target_option,
			      target,
			      NULL };
	posix_spawnattr_t attributes;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	error = posix_spawn(&watch->child, "/proc/self/exe", NULL, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	free(seconds);
	free(target);
	return error;
}

static void show_progress(struct watch *watch, const char *record)
{
	static const char prefix[] = "progress ";
	uint64_t count;

	if (strncmp(record, prefix, strlen(prefix)) != 0 ||
	    !sw_parse_number(record + strlen(prefix), 10, UINT64_MAX, &count))
		return;
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "stapwind: %" PRIu64 " samples so far; Ctrl-C ends\r", count);
	else if (watch->reports % REPORTS_PER_LOG_LINE == 0)
		fprintf(stderr, "stapwind: %" PRIu64 " samples so far\n", count);
	watch->reports++;
}

static void follow_records(struct watch *watch)
{
	FILE *records = watch->run->records ? watch->run->records : fopen(watch->path, "re");
	char *line = NULL;
	size_t capacity = 0;
	ssize_t size;

	if (!records)
		return;
	watch->run->records = records;
	while ((size = getline(&line, &capacity, records)) > 0 && line[size - 1] == '\n') {
		line[size - 1] = 0;
		show_progress(watch, line);
	}
	/* Come back to a line that is half written. */
	fseeko(records, size > 0 ? -size : 0, SEEK_CUR);
	clearerr(records);
	free(line);
}

/*
 * stap drops its results if it is interrupted too often. Ctrl-C reaches it directly, so that is
 * never passed on. A SIGINT from kill(2) may have gone to the whole group, so that is passed on
 * only if stap is still running a little later.
 */
static void take_signal(struct watch *watch, const siginfo_t *signal)
{
	if (signal->si_signo != SIGINT)
		kill(watch->child, SIGINT);
	else if (signal->si_code != SI_KERNEL && !watch->run->interrupted)
		watch->ticks_to_interrupt = GRACE_TICKS;
	watch->run->interrupted = true;
}

static void wait_for_stap(struct watch *watch, const sigset_t *signals)
{
	const struct timespec tick = { .tv_nsec = TICK_NANOSECONDS };
	siginfo_t signal;

	do {
		if (sigtimedwait(signals, &signal, &tick) > 0 && signal.si_signo != SIGCHLD)
			take_signal(watch, &signal);
		else if (watch->ticks_to_interrupt && !--watch->ticks_to_interrupt)
			kill(watch->child, SIGINT);
		follow_records(watch);
	} while (waitpid(watch->child, &watch->run->wait_status, WNOHANG) == 0);
	follow_records(watch);
	if (watch->reports && isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}

/* Returns an errno value. */
static int run_in_folder(const char *folder, const struct sw_profile_request *request,
			 struct sw_profile_run *run)
{
	static const int awaited[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD };
	struct watch watch = { .run = run, .path = sw_asprintf("%s/records", folder) };
	struct sigaction hangup;
	sigset_t signals, mask;
	int error;

	sigemptyset(&signals);
	for (size_t i = 0; i < sizeof(awaited) / sizeof(*awaited); i++)
		sigaddset(&signals, awaited[i]);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&signals, SIGHUP); /* under nohup */
	sigprocmask(SIG_BLOCK, &signals, &mask);
	/* A shell starts a background job with SIGINT ignored, which stap would inherit. */
	signal(SIGINT, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	error = start_stap(&watch, request, &mask);
	if (!error)
		wait_for_stap(&watch, &signals);
	unlink(watch.path);
	free(watch.path);
	/* One Ctrl-C too many must not cost the result. */
	sigaddset(&mask, SIGINT);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return error;
}

bool sw_run_profiler(const struct sw_profile_request *request, struct sw_profile_run *run)
{
	const char *parent = getenv("TMPDIR");
	char *folder;
	int error;

	*run = (struct sw_profile_run){ 0 };
	if (!parent || !*parent)
		parent = "/tmp";
	folder = sw_asprintf("%s/stapwind-profile.XXXXXX", parent);
	if (!mkdtemp(folder)) {
		sw_fail("%s: %s", parent, strerror(errno));
		free(folder);
		return false;
	}
	error = run_in_folder(folder, request, run);
	rmdir(folder);
	free(folder);
	if (error)
		sw_fail("cannot start 'stapwind stap': %s", strerror(error));
	if (run->records)
		rewind(run->records);
	return !error;
}
