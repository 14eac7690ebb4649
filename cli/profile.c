/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind profile: runs the profiling script, and writes what it found. */
#include "cli/command.h"
#include "profile/sources/stap/input.h"
#include "profile/sources/stap/run.h"
#include "profile/writers/writers.h"
#include "util/find_program.h"
#include "util/memory.h"
#include "util/output.h"
#include "util/text.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

struct options {
	struct sw_profile_request request;
	const char *output;
	sw_profile_writer *write;
};

static void print_share(const char *reason, uint64_t count, uint64_t total)
{
	/* Rounded down, so that only all of them read as 100%. */
	unsigned tenths = (unsigned)((long double)count * 1000 / (long double)total);

	fprintf(stderr, "  %3u.%u%% ", tenths / 10, tenths % 10);
	sw_put_text(stderr, reason);
	fprintf(stderr, " (%" PRIu64 ")\n", count);
}

static void print_summary(const struct sw_profile *profile,
			  const struct sw_profile_account *account)
{
	const struct sw_tally *lost = &account->lost, *incomplete = &account->incomplete;

	fprintf(stderr, "stapwind: %" PRIu64 " samples taken, %" PRIu64 " lost", profile->count,
		lost->total);
	for (uint32_t i = 0; i < lost->counts.count; i++) {
		fputs(i ? ", " : " (", stderr);
		sw_put_text(stderr, sw_interned(&lost->reasons, i));
		fprintf(stderr, ": %" PRIu64, lost->counts.items[i]);
	}
	fputs(lost->counts.count ? ")\n" : "\n", stderr);
	if (!profile->count)
		return;
	print_share("whole stacks", profile->count - incomplete->total, profile->count);
	for (uint32_t i = 0; i < incomplete->counts.count; i++)
		print_share(sw_interned(&incomplete->reasons, i), incomplete->counts.items[i],
			    profile->count);
}

/* Null if stap succeeded. */
static char *describe_failure(int wait_status)
{
	if (WIFSIGNALED(wait_status))
		return sw_asprintf("stap was killed by signal %d", WTERMSIG(wait_status));
	return wait_status ? sw_asprintf("stap failed with status %d", WEXITSTATUS(wait_status))
			   : NULL;
}

/* stap also fails when the profiled command does, so a complete record outweighs its status. */
static int judge_run(const struct sw_profile_run *run, const struct sw_profile *profile,
		     const struct sw_profile_account *account)
{
	char *failure = describe_failure(run->wait_status);
	bool usable = account->ended || (profile->count && (!failure || run->interrupted));

	if (!usable && run->interrupted)
		sw_fail("interrupted before there was a profile; nothing written");
	else if (!usable)
		sw_fail("%s; nothing written ('stapwind doctor' checks this machine)",
			failure ? failure : "stap ended without a profile");
	else if (!account->ended)
		sw_warn("stap's output ends early, so samples may be missing");
	else if (failure && !run->interrupted)
		sw_warn("%s, after the profile was complete", failure);
	if (usable && profile->count && !profile->period)
		sw_warn("stap's output has no period, so times read as 0");
	if (usable && account->damaged_lines)
		sw_warn("passed over %" PRIu64
			" damaged lines of stap's output, from line %" PRIu64,
			account->damaged_lines, account->first_damaged_line);
	free(failure);
	return usable ? SW_EXIT_OK : SW_EXIT_FAILURE;
}

/* Without a profile, only finds out whether one could be written. */
static int write_output(const struct options *options, const struct sw_profile *profile)
{
	struct sw_output output;

	if (!sw_output_open(&output, options->output))
		return sw_fail("%s: %s", options->output, strerror(errno));
	if (!profile) {
		sw_output_discard(&output);
		return SW_EXIT_OK;
	}
	options->write(profile, output.stream);
	if (!sw_output_commit(&output))
		return sw_fail("%s: %s", options->output, strerror(errno));
	return SW_EXIT_OK;
}

static int take_profile(const struct options *options)
{
	struct sw_profile_account account = { 0 };
	struct sw_profile_run run;
	struct sw_profile profile;
	int status;

	if (!sw_run_profiler(&options->request, &run))
		return SW_EXIT_FAILURE;
	sw_profile_init(&profile, options->request.off_cpu ? "off-cpu" : "cpu", "samples");
	if (run.records) {
		sw_read_profile(run.records, &profile, &account);
		fclose(run.records);
	}
	status = judge_run(&run, &profile, &account);
	if (status == SW_EXIT_OK)
		status = write_output(options, &profile);
	if (status == SW_EXIT_OK)
		print_summary(&profile, &account);
	sw_profile_account_deinit(&account);
	sw_profile_deinit(&profile);
	return status;
}

/* stap takes a while to build its module, so what can be found wrong is found first. */
static int check_target(const struct sw_profile_request *request)
{
	if (request->pid && kill((pid_t)request->pid, 0) != 0 && errno == ESRCH)
		return sw_fail("there is no process %" PRIu64, request->pid);
	if (request->command && !sw_has_program(*request->command))
		return sw_fail("%s: no such program", *request->command);
	return SW_EXIT_OK;
}

static int parse_positive(const char *what, uint64_t *number)
{
	if (sw_parse_number(optarg, 10, INT32_MAX, number) && *number)
		return SW_EXIT_OK;
	return sw_fail_usage("profile", "%s must be a whole number above 0, not '%s'", what,
			     optarg);
}

static int parse_options(int argc, char **argv, struct options *options)
{
	static const struct option long_options[] = { { "off-cpu", no_argument, NULL, 'O' },
						      { 0 } };
	struct sw_profile_request *request = &options->request;
	int option, targets = 0, status = SW_EXIT_OK;

	while (!status && (option = sw_next_option(argc, argv, "+:ad:o:p:", long_options)) != -1) {
		targets += option == 'a' || option == 'p';
		if (option == 'd')
			status = parse_positive("SECONDS", &request->seconds);
		else if (option == 'p')
			status = parse_positive("PID", &request->pid);
		else if (option == 'o')
			options->output = optarg;
		else if (option == 'O')
			request->off_cpu = true;
		else if (option != 'a')
			status = SW_EXIT_USAGE;
	}
	request->command = optind < argc ? argv + optind : NULL;
	if (!status && targets + (optind < argc) > 1)
		return sw_fail_usage("profile", "give only one of -p PID, -a and a command");
	return status;
}

static int run_profile(int argc, char **argv)
{
	struct options options = { 0 };
	int status = parse_options(argc, argv, &options);

	if (status)
		return status;
	if (!options.output)
		return sw_fail_usage("profile", "name the output with -o FILE, before any command");
	options.write = sw_profile_writer_for(options.output);
	if (!options.write)
		return sw_fail_usage("profile", "%s: the name must end in " SW_PROFILE_EXTENSIONS,
				     options.output);
	if (check_target(&options.request) || write_output(&options, NULL))
		return SW_EXIT_FAILURE;
	return take_profile(&options);
}

static const struct sw_command profile_command = {
	.name = "profile",
	.summary = "sample kernel and user stacks into a flame graph or a pprof file",
	.usage = "[-p PID | -a] [--off-cpu] [-d SECONDS] -o FILE [-- COMMAND...]\n\n"
		 "  -p PID      one process, until it exits\n"
		 "  -a          all processes (the default)\n"
		 "  -- COMMAND  run a command and profile it\n"
		 "  --off-cpu   measure the time spent off the CPU instead\n"
		 "  -d SECONDS  stop after this long; Ctrl-C also stops and keeps the result\n"
		 "  -o FILE     the extension picks the format: " SW_PROFILE_EXTENSIONS,
	.examples = "  stapwind profile -o build.html -- make\n"
		    "  stapwind profile -p 1234 -d 30 -o server.pb.gz\n"
		    "  stapwind profile -a --off-cpu -o waits.svg",
	.run = run_profile,
};
SW_REGISTER_COMMAND(profile_command);
