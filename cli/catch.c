/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `stapwind catch`: becomes the command, with the library that reports crashes preloaded; or
 * reports on a process that hangs.
 */
#include "cli/catch/hang.h"
#include "cli/catch/watcher.h"
#include "cli/command.h"
#include "cli/preload.h"
#include "cli/setup/installation.h"
#include "lib/crash/crash.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD_NAME "libstapwind-catch.so"

/* As a shell's. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct request {
	const char *output; /* or null */
	uint64_t pid, hang_seconds;
};

/* The library is named too: the preload's own search path is wrong in a moved installation. */
static int add_to_environment(const char *self, const char *preload, const char *output)
{
	const char *others = getenv("LD_PRELOAD");
	int folder_length = (int)(strrchr(preload, '/') - preload);
	char *list;
	bool failed;

	list = sw_asprintf("%s%s%s:%.*s/libstapwind.so.0", others ? others : "",
			   others && *others ? ":" : "", preload, folder_length, preload);
	failed = setenv("LD_PRELOAD", list, 1) || setenv(SW_COMMAND_VARIABLE, self, 1) ||
		 unsetenv(SW_WATCHER_VARIABLE) ||
		 (output ? setenv(SW_OUTPUT_VARIABLE, output, 1) : unsetenv(SW_OUTPUT_VARIABLE));
	free(list);
	return failed ? sw_fail("environment: %s", strerror(errno)) : SW_EXIT_OK;
}

static int parse_options(int argc, char **argv, struct request *request)
{
	static const struct option names[] = { { "hang-after", required_argument, NULL, 'h' },
					       { 0 } };
	int option;

	while ((option = sw_next_option(argc, argv, "+:o:p:", names)) != -1) {
		if (option == '?' ||
		    (option == 'p' && sw_parse_positive("catch", "-p", optarg, &request->pid)) ||
		    (option == 'h' &&
		     sw_parse_positive("catch", "--hang-after", optarg, &request->hang_seconds)))
			return SW_EXIT_USAGE;
		if (option == 'o')
			request->output = optarg;
	}
	if (request->pid && (optind < argc || request->hang_seconds))
		return sw_fail_usage("catch", "-p takes neither a command nor --hang-after");
	if (!request->pid && optind == argc)
		return sw_fail_usage("catch", "no command to run");
	return SW_EXIT_OK;
}

/* Keeps our own files off a standard descriptor that is closed. The command finds it closed. */
static void reserve_standard_descriptors(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

static int become_command(const struct request *request, const struct sw_log *log, char **words)
{
	char *preload = sw_find_preload(PRELOAD_NAME), *self;
	int status;

	if (!preload)
		return SW_EXIT_FAILURE;
	self = realpath("/proc/self/exe", NULL);
	if (!self)
		self = sw_asprintf(SW_BINDIR "/stapwind");
	status = add_to_environment(self, preload, log->path);
	free(preload);
	free(self);
	if (status)
		return status;
	sw_prepare_for_preload(*words, "its own crash will not be reported");
	/* Without one, a program can still write to a file or to its own standard error. */
	if (!sw_start_watcher(log, (unsigned)request->hang_seconds, words) &&
	    (request->hang_seconds || (request->output && !log->path)))
		return sw_fail("cannot start the process that writes reports: %s", strerror(errno));
	execvp(*words, words);
	status = errno;
	sw_fail("%s: %s", *words, strerror(status));
	return status == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run_catch(int argc, char **argv)
{
	struct request request = { 0 };
	int status = parse_options(argc, argv, &request);
	struct sw_log log = { .fd = request.pid ? STDOUT_FILENO : STDERR_FILENO };

	if (status)
		return status;
	reserve_standard_descriptors();
	if (request.output && !sw_log_open(&log, request.output))
		return SW_EXIT_FAILURE;
	if (request.pid)
		status = sw_report_hang((pid_t)request.pid, &log) ? SW_EXIT_OK : SW_EXIT_FAILURE;
	else
		status = become_command(&request, &log, argv + optind);
	free(log.path);
	return status;
}

static const struct sw_command catch_command = {
	.name = "catch",
	.summary = "run a command, and print its stack if it crashes or hangs",
	.usage =
		"[-o FILE] [--hang-after=SECONDS] [--] COMMAND [ARGUMENT...]\n"
		"       stapwind catch [-o FILE] -p PID\n\n"
		"  -o FILE               append the reports to FILE\n"
		"  --hang-after=SECONDS  if COMMAND still runs then, report all its threads\n"
		"  -p PID                report all threads of a running process now\n\n"
		"A crash is reported on standard error, for the programs that COMMAND starts too.\n"
		"The program still dies of its own signal, and dumps its core. After a report on\n"
		"a hang, it goes on.",
	.examples = "  stapwind catch -- ./server --port 8080\n"
		    "  stapwind catch -o crashes.txt --hang-after=600 -- make check\n"
		    "  stapwind catch -p 4711",
	.run = run_catch,
};
SW_REGISTER_COMMAND(catch_command);
