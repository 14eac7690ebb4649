/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/stap/run.h"

#include "profile/sources/sleepers.h"
#include "profile/sources/stap/input.h"
#include "profile/sources/stap/module.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK_MILLISECONDS 200
#define GRACE_SECONDS 2
#define READ_SIZE 65536
#define PIPE_SIZE (1 << 20)

struct run {
	const struct sw_profile_request *request;
	struct sw_stap_reader reader;
	struct sw_tasks *sleepers; /* null until they have been read */
	SW_VECTOR(char) unread;	   /* the start of a line */
	int records, signals;
	pid_t child;
	int wait_status;
	bool was_interrupted;
	bool is_local; /* else the module runs on another machine, as it does in the test guests */
	uint64_t interrupt_at; /* 0 if none is due */
};

typedef SW_VECTOR(char *) word_list;

/* staprun splits its -c argument as a shell would. */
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

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
#define ADD_WORD(words, ...) (*SW_PUSH(words) = sw_asprintf(__VA_ARGS__))

static word_list staprun_words(const struct sw_profile_request *request, const char *module,
			       const char *pipe)
{
	const char *staprun = getenv("SYSTEMTAP_STAPRUN");
	word_list words = { 0 };
	char *text;

	ADD_WORD(words, "%s", staprun ? staprun : "staprun");
	/* A name of its own lets two profiles run at once. The buffer is in megabytes. */
	ADD_WORD(words, "-Rb16");
	ADD_WORD(words, "-o");
	ADD_WORD(words, "%s", pipe);
	if (request->command) {
		text = quote_command(request->command);
		ADD_WORD(words, "-c");
		ADD_WORD(words, "%s", text);
		free(text);
	}
	/* With a target, only its tables are waited for. */
	if (request->pids.count == 1)
		ADD_WORD(words, "-x%d", *request->pids.items);
	ADD_WORD(words, "%s", module);
	ADD_WORD(words, "seconds=%" PRIu64, request->seconds);
	ADD_WORD(words, "period=%" PRIu64, request->on_cpu ? sw_sample_period(request) : 0);
	ADD_WORD(words, "off_cpu=%d", request->off_cpu);
	ADD_WORD(words, "omits_user=%d", request->view.omits_user);
	ADD_WORD(words, "omits_kernel=%d", request->view.omits_kernel);
	ADD_WORD(words, "only_native=%d", request->view.shows_only_native);
	ADD_WORD(words, "reader=%d", getpid());
	for (size_t i = 0; i < request->pids.count; i++) {
		text = i ? words.items[--words.count] : NULL;
		ADD_WORD(words, "%s%c%d", text ? text : "pids", text ? ',' : '=',
			 request->pids.items[i]);
		free(text);
	}
	*SW_PUSH(words) = NULL; /* NOLINT(bugprone-sizeof-expression): the elements are pointers */
	return words;
}

/* Returns an errno value. */
static int start_staprun(struct run *run, const char *module, const char *pipe,
			 const sigset_t *mask)
{
	word_list words = staprun_words(run->request, module, pipe);
	posix_spawnattr_t attributes;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	error = posix_spawnp(&run->child, *words.items, NULL, &attributes, words.items, environ);
	posix_spawnattr_destroy(&attributes);
	while (words.count)
		free(words.items[--words.count]);
	free(words.items);
	return error;
}

static void begin_sampling(struct run *run)
{
	struct sw_recording *recording = run->reader.recording;
	const char *release = recording->namer.kernel_release;
	struct utsname host;

	sw_begin_recording(recording, sw_now());
	run->is_local = release && !uname(&host) && !strcmp(host.release, release);
	run->sleepers = sw_calloc(1, sizeof(*run->sleepers));
	run->sleepers->recording = recording;
	run->sleepers->files.are_live = true;
	if (run->request->off_cpu && run->is_local)
		sw_record_sleepers(run->sleepers, run->request);
}

/* False if there was nothing to read. */
static bool read_records(struct run *run)
{
	const ssize_t size = read(run->records, SW_EXTEND(run->unread, READ_SIZE), READ_SIZE);
	char *line = run->unread.items,
	     *end = line + run->unread.count - READ_SIZE + (size > 0 ? size : 0);

	for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
	     line = newline + 1) {
		*newline = 0;
		sw_read_stap_record(&run->reader, line);
		if (run->reader.is_ready && !run->sleepers)
			begin_sampling(run);
	}
	run->unread.count = (size_t)(end - line);
	memmove(run->unread.items, line, run->unread.count);
	return size > 0;
}

/*
 * staprun drops its results if it is interrupted too often. Ctrl-C reaches it directly, so that is
 * never passed on. A SIGINT from kill(2) may have gone to the whole group, so that is passed on
 * only if staprun is still running a little later.
 */
static void take_signals(struct run *run)
{
	struct signalfd_siginfo signal;

	while (read(run->signals, &signal, sizeof(signal)) > 0) {
		if (signal.ssi_signo == SIGCHLD)
			continue;
		if (signal.ssi_signo != SIGINT)
			run->interrupt_at = sw_now();
		else if (signal.ssi_code != SI_KERNEL && !run->was_interrupted)
			run->interrupt_at = sw_now() + GRACE_SECONDS * SW_NANOSECONDS_A_SECOND;
		run->was_interrupted = true;
	}
	if (run->interrupt_at && sw_now() >= run->interrupt_at) {
		kill(run->child, SIGINT);
		run->interrupt_at = 0;
	}
}

static void pass_time(struct run *run)
{
	struct sw_recording *recording = run->reader.recording;

	while (!run->reader.has_ended && sw_part_is_due(recording, sw_now())) {
		sw_hand_over_files(run->sleepers);
		sw_end_part(recording, run->is_local
					       ? recording->part_start + recording->parts.length
					       : run->reader.latest_time);
	}
	if (!run->reader.has_ended)
		sw_end_recording(recording, sw_now());
}

static void follow_staprun(struct run *run)
{
	struct pollfd inputs[] = { { run->records, POLLIN, 0 }, { run->signals, POLLIN, 0 } };
	uint64_t shown_at = sw_now();

	do {
		poll(inputs, SW_COUNT(inputs), TICK_MILLISECONDS);
		take_signals(run);
		pass_time(run);
		read_records(run);
		if (run->reader.is_ready && sw_now() - shown_at < SW_NANOSECONDS_A_SECOND)
			continue;
		if (run->reader.is_ready && !run->reader.has_ended)
			sw_show_progress(run->reader.recording->taken);
		shown_at = sw_now();
	} while (waitpid(run->child, &run->wait_status, WNOHANG) == 0);
	take_signals(run);
	while (read_records(run))
		;
	sw_end_progress();
}

/* Null if staprun succeeded. */
static char *describe_failure(int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return sw_asprintf("staprun was killed by signal %d", WTERMSIG(wait_status));
	return wait_status ? sw_asprintf("staprun failed with status %d", WEXITSTATUS(wait_status))
			   : NULL;
}

/* staprun also fails when the profiled command does, so a complete record outweighs its status. */
static enum sw_module_outcome judge(const struct run *run)
{
	const struct sw_stap_reader *reader = &run->reader;
	char *failure = describe_failure(run->wait_status);
	const bool usable = reader->has_ended ||
			    (reader->recording->taken && (!failure || run->was_interrupted));

	if (!usable && run->was_interrupted)
		sw_fail("interrupted before there was a profile");
	else if (!usable)
		sw_fail("%s ('stapwind doctor' checks this machine)",
			failure ? failure : "staprun ended without a profile");
	else if (!reader->has_ended)
		sw_warn("the module's output ends early, so samples may be missing");
	else if (failure && !run->was_interrupted)
		sw_warn("%s, after the profile was complete", failure);
	if (usable && reader->damaged_lines)
		sw_warn("passed over %" PRIu64
			" damaged lines of the module's output, from line %" PRIu64,
			reader->damaged_lines, reader->first_damaged_line);
	if (reader->command_pid && !run->was_interrupted)
		sw_warn("the profile has ended, but the command goes on, as process %" PRIu64,
			reader->command_pid);
	free(failure);
	if (usable)
		return SW_MODULE_SAMPLED;
	return reader->lines || run->was_interrupted ? SW_MODULE_FAILED : SW_MODULE_UNUSABLE;
}

static enum sw_module_outcome run_module(struct run *run, const char *module, const char *pipe)
{
	sigset_t awaited, mask;
	int error = 0;

	sw_await_signals(&awaited, &mask);
	run->signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
	/*
	 * It is open for writing too, so that it does not read as ended before staprun has opened
	 * it.
	 */
	run->records = mkfifo(pipe, 0600) ? -1 : open(pipe, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	error = run->signals < 0 || run->records < 0 ? errno
						     : start_staprun(run, module, pipe, &mask);
	if (error) {
		sw_fail("cannot run staprun: %s", strerror(error));
	} else {
		fcntl(run->records, F_SETPIPE_SZ, PIPE_SIZE);
		follow_staprun(run);
	}
	close(run->records);
	close(run->signals);
	unlink(pipe);
	sw_end_awaiting_signals(mask);
	return error ? SW_MODULE_UNUSABLE : judge(run);
}

static enum sw_module_outcome run_in_folder(struct run *run, const char *installation,
					    const char *folder)
{
	char *module = sw_profiler_module(installation, folder),
	     *pipe = sw_asprintf("%s/records", folder);
	const enum sw_module_outcome outcome =
		module ? run_module(run, module, pipe) : SW_MODULE_UNUSABLE;

	if (module && !strncmp(module, folder, strlen(folder)))
		unlink(module);
	free(module);
	free(pipe);
	return outcome;
}

enum sw_module_outcome sw_sample_with_module(const struct sw_profile_request *request,
					     const char *installation,
					     struct sw_recording *recording)
{
	const char *named = getenv("TMPDIR"), *parent = named && *named ? named : "/tmp";
	struct run run = { .request = request, .reader.recording = recording };
	char *folder = sw_asprintf("%s/stapwind-profile.XXXXXX", parent);
	enum sw_module_outcome outcome = SW_MODULE_UNUSABLE;

	if (mkdtemp(folder))
		outcome = run_in_folder(&run, installation, folder);
	else
		sw_fail("%s: %s", parent, strerror(errno));
	rmdir(folder);
	sw_end_sleeps(recording, run.reader.latest_time);
	if (run.sleepers)
		sw_hand_over_files(run.sleepers);
	sw_recording_finish(recording);
	if (run.sleepers)
		sw_tasks_deinit(run.sleepers);
	sw_stap_reader_deinit(&run.reader);
	free(run.sleepers);
	free(run.unread.items);
	free(folder);
	return outcome;
}
