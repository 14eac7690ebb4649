/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind profile: chooses a back end, samples with it, and writes what it found. */
#include "cli/command.h"
#include "cli/hints.h"
#include "cli/outputs.h"
#include "cli/setup/installation.h"
#include "cli/setup/module_support.h"
#include "profile/merge.h"
#include "profile/sources/perf/run.h"
#include "profile/sources/stap/run.h"
#include "profile/writers/tables.h"
#include "profile/writers/writers.h"
#include "util/find_program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Just off 100, so that it does not keep step with a program's own timers. */
#define USUAL_RATE 99
#define HIGHEST_RATE 100000
#define FUNCTIONS_IN_SUMMARY 5

enum backend { AUTO, STAP, PERF, BACKENDS };

struct options {
	struct sw_profile_request request;
	struct sw_profile_outputs outputs;
	enum backend backend;
	bool is_for_all;
	uint64_t part_seconds;
};

static const char *module_obstacle(const struct options *options)
{
	if (options->request.rate > SW_MAX_MODULE_RATE)
		return "the module takes at most 10000 samples a second";
	if (options->request.pids.count > SW_MAX_MODULE_PIDS)
		return "the module takes at most 256 processes";
	return options->backend == AUTO ? sw_module_obstacle() : NULL;
}

static void begin_recording(struct sw_recording *recording,
			    const struct sw_profile_request *request)
{
	const char *measure = !request->off_cpu ? "cpu" : request->on_cpu ? "wall" : "off-cpu";

	sw_recording_init(recording, measure, request->view);
	recording->namer.jits.asks_jvms = request->is_for_jit;
	recording->profile.period = request->off_cpu ? 1 : sw_sample_period(request);
}

static bool sample(const struct options *options, struct sw_recording *recording)
{
	const char *obstacle = options->backend == PERF ? NULL : module_obstacle(options);
	enum sw_module_outcome outcome;

	if (obstacle && options->backend == STAP)
		return !sw_fail("%s", obstacle);
	if (!obstacle && options->backend != PERF) {
		if (options->backend == AUTO)
			fputs("stapwind: sampling with a kernel module\n", stderr);
		outcome = sw_sample_with_module(
			&options->request, sw_stap_options()[SW_STAP_OPTION_COUNT - 1], recording);
		if (outcome != SW_MODULE_UNUSABLE || options->backend == STAP)
			return outcome == SW_MODULE_SAMPLED;
		obstacle = "the module cannot be used";
	}
	if (obstacle)
		fprintf(stderr, "stapwind: sampling with perf events, as %s\n", obstacle);
	return sw_sample_with_perf(&options->request, recording);
}

struct results {
	const struct sw_profile_outputs *outputs;
	uint64_t number; /* of the last part, in a series */
	bool is_series;
	struct sw_interner hints; /* those of the first part with samples serve the rest too */
	bool has_hints;
	int status;
};

/* A recording's profile has the locations of all its parts, and a copy only those of this one. */
static void write_part(void *context, const struct sw_profile *part)
{
	struct results *results = context;
	struct sw_profile copy;

	sw_profile_init(&copy, NULL, NULL);
	free(sw_merge_profile(&copy, part, &(struct sw_selection){ 0 }));
	copy.hints = results->hints;
	if (!results->has_hints)
		sw_add_hints(&copy);
	results->has_hints |= copy.count > 0;
	results->status |= sw_write_outputs(results->outputs, &copy,
					    results->is_series ? ++results->number : 0);
	results->hints = copy.hints;
	copy.hints = (struct sw_interner){ 0 };
	sw_profile_deinit(&copy);
}

static int take_profile(const struct options *options)
{
	struct results results = { .outputs = &options->outputs,
				   .is_series = options->part_seconds };
	struct sw_recording recording;

	if (results.is_series)
		results.number = sw_last_number_in_series(&options->outputs);
	begin_recording(&recording, &options->request);
	recording.parts = (struct sw_parts){ options->part_seconds * SW_NANOSECONDS_A_SECOND,
					     write_part, &results };
	if (sample(options, &recording)) {
		write_part(&results, &recording.profile);
		sw_print_account(&recording.account, recording.taken);
		if (!results.is_series)
			sw_print_functions(&recording.profile, FUNCTIONS_IN_SUMMARY, stderr);
		sw_print_hints(&results.hints);
	} else {
		results.status = sw_fail("nothing %swritten",
					 recording.part_start && results.is_series ? "more " : "");
	}
	sw_interner_deinit(&results.hints);
	sw_recording_deinit(&recording);
	return results.status;
}

static int check_target(const struct sw_profile_request *request)
{
	for (size_t i = 0; i < request->pids.count; i++)
		if (kill(request->pids.items[i], 0) != 0 && errno == ESRCH)
			return sw_fail("there is no process %d", request->pids.items[i]);
	if (request->command && !sw_has_program(*request->command))
		return sw_fail("%s: no such program", *request->command);
	return SW_EXIT_OK;
}

/* One, or several with commas between them, as pgrep -d, prints. */
static int parse_pids(struct sw_profile_request *request, char *list)
{
	uint64_t pid;

	for (const char *word; (word = strsep(&list, ","));) {
		bool is_new = true;

		if (sw_parse_positive("profile", "-p", word, &pid))
			return SW_EXIT_USAGE;
		for (size_t i = 0; i < request->pids.count; i++)
			is_new &= request->pids.items[i] != (pid_t)pid;
		if (is_new)
			*SW_PUSH(request->pids) = (pid_t)pid;
	}
	return SW_EXIT_OK;
}

static int parse_backend(enum backend *backend, const char *name)
{
	static const char *const names[] = { [AUTO] = "auto", [STAP] = "stap", [PERF] = "perf" };

	for (*backend = 0; *backend < BACKENDS; ++*backend)
		if (!strcmp(name, names[*backend]))
			return SW_EXIT_OK;
	return sw_fail_usage("profile", "--backend takes auto, stap or perf, not '%s'", name);
}

static int take_option(struct options *options, int option)
{
	struct sw_profile_request *request = &options->request;

	switch (option) {
	case 'a':
		options->is_for_all = true;
		return SW_EXIT_OK;
	case 'B':
		return parse_backend(&options->backend, optarg);
	case 'd':
		return sw_parse_positive("profile", "-d", optarg, &request->seconds);
	case 'E':
		return sw_parse_positive("profile", "--every", optarg, &options->part_seconds);
	case 'F':
		return sw_parse_positive("profile", "-F", optarg, &request->rate);
	case 'J':
		request->is_for_jit = true;
		return SW_EXIT_OK;
	case 'N':
		options->outputs.view.shows_only_native = true;
		return SW_EXIT_OK;
	case 'O':
	case 'W':
		request->off_cpu = true;
		request->on_cpu = option == 'W';
		return SW_EXIT_OK;
	case 'p':
		return parse_pids(request, optarg);
	default:
		return sw_take_output_option(&options->outputs, option, optarg) ? SW_EXIT_OK
										: SW_EXIT_USAGE;
	}
}

static int parse_options(int argc, char **argv, struct options *options)
{
	static const struct option names[] = { { "backend", required_argument, NULL, 'B' },
					       { "every", required_argument, NULL, 'E' },
					       { "jit", no_argument, NULL, 'J' },
					       { "native", no_argument, NULL, 'N' },
					       { "off-cpu", no_argument, NULL, 'O' },
					       { "wall", no_argument, NULL, 'W' },
					       SW_VIEW_OPTIONS,
					       { 0 } };
	struct sw_profile_request *request = &options->request;
	int option;

	while ((option = sw_next_option(argc, argv, "+:ad:F:o:p:", names)) != -1)
		if (take_option(options, option))
			return SW_EXIT_USAGE;
	request->command = optind < argc ? argv + optind : NULL;
	request->view = options->outputs.view;
	if (options->is_for_all + !!request->pids.count + !!request->command > 1)
		return sw_fail_usage("profile", "give only one of -p PID, -a and a command");
	if (request->rate > HIGHEST_RATE)
		return sw_fail_usage("profile", "-F takes at most %d", HIGHEST_RATE);
	if (!options->outputs.paths.count)
		return sw_fail_usage("profile", "name the output with -o FILE, before any command");
	return sw_check_outputs(&options->outputs, "profile");
}

static int run_profile(int argc, char **argv)
{
	struct options options = { .request = { .rate = USUAL_RATE, .on_cpu = true } };
	int status = parse_options(argc, argv, &options);
	char **jit_command = NULL;

	if (!status)
		status = check_target(&options.request);
	if (!status && options.request.is_for_jit && options.request.command)
		options.request.command = jit_command =
			sw_prepare_jit_command(options.request.command);
	if (!status)
		status = take_profile(&options);
	free(jit_command);
	free(options.request.pids.items);
	free(options.outputs.paths.items);
	return status;
}

static const struct sw_command profile_command = {
	.name = "profile",
	.summary = "sample kernel and user stacks into a flame graph or a pprof file",
	.usage =
		"[-p PID | -a] [OPTION...] -o FILE [-- COMMAND...]\n\n"
		"  -p PID          a process, until it exits. It may be repeated, or a list with commas.\n"
		"  -a              all processes (the default)\n"
		"  -- COMMAND      run a command and profile it\n"
		"  -d SECONDS      stop after this long; Ctrl-C also stops and keeps the result\n"
		"  -F HZ           samples a second on each CPU (99)\n"
		"  --off-cpu       measure the time spent off the CPU instead\n"
		"  --wall          measure the time on and off the CPU together\n"
		"  --every SECONDS write a numbered file for each span of this length\n"
		"  --jit           have Java and node keep frame pointers and name their functions\n"
		"  --native        show the C frames of an interpreter in place of Python's\n"
		"  --backend NAME  stap (a kernel module), perf, or auto for the first that can be used\n" SW_VIEW_USAGE,
	.examples = "  stapwind profile -o build.html -- make\n"
		    "  stapwind profile -p 1234 -d 30 -o server.pb.gz -o server.html\n"
		    "  sudo stapwind profile -a --off-cpu -o waits.svg",
	.run = run_profile,
};
SW_REGISTER_COMMAND(profile_command);
