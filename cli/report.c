/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * stapwind report: merges and filters stored profiles, and prints tables or writes other formats.
 */
#include "cli/command.h"
#include "cli/hints.h"
#include "cli/outputs.h"
#include "profile/merge.h"
#include "profile/readers/readers.h"
#include "profile/sources/perf/data.h"
#include "profile/writers/tables.h"
#include "profile/writers/writers.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_ROWS 20

struct options {
	struct sw_profile_outputs outputs;
	struct sw_selection selection;
	struct sw_patterns bases;
	const char *sysroot, *callers_of, *lines_of;
	uint64_t rows;
};

struct report {
	const struct options *options;
	struct sw_profile profile;
	uint64_t offered[2]; /* samples before the filters: of the inputs, and of the base */
	bool lacks_some;     /* an input was cut short */
};

/* These two give false after a message. */

static bool merge(struct report *report, const struct sw_profile *input, const char *name,
		  const struct sw_selection *selection)
{
	char *problem = sw_merge_profile(&report->profile, input, selection);

	if (problem)
		sw_fail("%s: %s", name, problem);
	report->offered[selection->is_base] += input->count;
	free(problem);
	return !problem;
}

static bool read_input(struct report *report, FILE *in, const char *name,
		       const struct sw_selection *selection)
{
	struct sw_recording recording;
	enum sw_reading reading;
	char *problem;
	bool is_read;

	sw_recording_init(&recording, "cpu", report->options->outputs.view);
	if (sw_starts_as_perf_data(in)) {
		reading = sw_read_perf_data(in, name, report->options->sysroot, &recording);
		is_read = reading != SW_READ_NOTHING;
		report->lacks_some |= reading != SW_READ_WHOLE;
		if (is_read)
			sw_print_account(&recording.account, recording.profile.count);
	} else {
		problem = sw_read_stored_profile(in, name, &recording.profile);
		is_read = !problem || !sw_fail("%s: %s", name, problem);
		free(problem);
	}
	is_read = is_read && merge(report, &recording.profile, name, selection);
	sw_recording_deinit(&recording);
	return is_read;
}

/* Across a series, ids would keep apart what is one stack of one program. */
static bool read_inputs(struct report *report, const char *const *paths, size_t count, bool is_base)
{
	struct sw_selection selection = report->options->selection;
	bool is_read = true;

	selection.is_base = is_base;
	selection.omits_ids = report->options->bases.count ||
			      (count > 1 && !report->options->outputs.shows_threads);
	for (size_t i = 0; is_read && i < count; i++) {
		const bool is_piped = !strcmp(paths[i], "-");
		FILE *in = is_piped ? stdin : fopen(paths[i], "re");

		if (!in)
			return !sw_fail("%s: %s", paths[i], strerror(errno));
		is_read =
			read_input(report, in, is_piped ? "standard input" : paths[i], &selection);
		if (!is_piped)
			fclose(in);
	}
	return is_read;
}

static int print_tables(const struct report *report)
{
	const struct options *options = report->options;
	const struct sw_profile *profile = &report->profile;
	const size_t rows = options->rows ? (size_t)options->rows : USUAL_ROWS;
	char *total = sw_total_text(profile);
	const char *missing = NULL;

	fputs(total, stdout);
	free(total);
	if (profile->count != *report->offered)
		printf("; the filters keep %.2f%% of the %s",
		       100 * sw_share(profile->count, *report->offered), profile->counted);
	putchar('\n');
	if (options->callers_of && !sw_print_neighbours(profile, options->callers_of, rows, stdout))
		missing = options->callers_of;
	if (options->lines_of && !sw_print_lines(profile, options->lines_of, rows, stdout))
		missing = options->lines_of;
	if (!options->callers_of && !options->lines_of)
		sw_print_functions(profile, rows, stdout);
	return missing ? sw_fail("no function is named '%s'; a pattern such as '*%s*' finds a part of a name",
				 missing, missing)
		       : SW_EXIT_OK;
}

static int answer(struct report *report)
{
	const struct options *options = report->options;
	struct sw_profile *profile = &report->profile;
	int status;

	if (!profile->count && *report->offered)
		return sw_fail("the filters leave no samples");
	if (options->bases.count && (!profile->base_weight || !profile->weight))
		return sw_fail("%s has no samples to compare",
			       profile->weight ? "the base" : "the profile");
	sw_add_hints(profile);
	status = sw_write_outputs(&options->outputs, profile, 0);
	if (!options->outputs.paths.count || options->rows || options->callers_of ||
	    options->lines_of)
		status |= print_tables(report);
	sw_print_hints(&profile->hints);
	return report->lacks_some ? SW_EXIT_FAILURE : status;
}

static int make_report(const struct options *options, const char *const *paths, size_t count)
{
	struct report report = { .options = options };
	int status = SW_EXIT_FAILURE;

	sw_profile_init(&report.profile, NULL, NULL);
	if (read_inputs(&report, paths, count, false) &&
	    read_inputs(&report, options->bases.items, options->bases.count, true))
		status = answer(&report);
	sw_profile_deinit(&report.profile);
	return status;
}

static int add_pattern(struct sw_patterns *patterns)
{
	*SW_PUSH(*patterns) = optarg; /* NOLINT(bugprone-sizeof-expression): they are pointers */
	return SW_EXIT_OK;
}

static int take_option(struct options *options, int option)
{
	switch (option) {
	case 'c':
		options->callers_of = optarg;
		return SW_EXIT_OK;
	case 'd':
		return add_pattern(&options->bases);
	case 'f':
		return add_pattern(&options->selection.functions);
	case 'i':
		options->selection.omits_inlined = true;
		return SW_EXIT_OK;
	case 'l':
		options->lines_of = optarg;
		return SW_EXIT_OK;
	case 'n':
		return sw_parse_positive("report", "--top", optarg, &options->rows);
	case 'p':
		return add_pattern(&options->selection.processes);
	case 's':
		options->sysroot = optarg;
		return sw_check_sysroot(optarg);
	case 't':
		return add_pattern(&options->selection.threads);
	default:
		return sw_take_output_option(&options->outputs, option, optarg) ? SW_EXIT_OK
										: SW_EXIT_USAGE;
	}
}

static int parse_options(int argc, char **argv, struct options *options)
{
	static const struct option names[] = { { "callers", required_argument, NULL, 'c' },
					       { "diff", required_argument, NULL, 'd' },
					       { "function", required_argument, NULL, 'f' },
					       { "lines", required_argument, NULL, 'l' },
					       { "no-inline", no_argument, NULL, 'i' },
					       { "process", required_argument, NULL, 'p' },
					       { "sysroot", required_argument, NULL, 's' },
					       { "thread", required_argument, NULL, 't' },
					       { "top", required_argument, NULL, 'n' },
					       SW_VIEW_OPTIONS,
					       { 0 } };
	int option, status;

	while ((option = sw_next_option(argc, argv, ":o:", names)) != -1)
		if ((status = take_option(options, option)))
			return status;
	if (optind == argc)
		return sw_fail_usage("report", "name a profile, or - for standard input");
	for (size_t i = 0; options->bases.count && i < options->outputs.paths.count; i++)
		if (sw_profile_writer_for(options->outputs.paths.items[i]) == sw_write_pprof)
			return sw_fail_usage(
				"report",
				"a .pb.gz file holds no comparison; pprof has -diff_base for that");
	options->selection.omits_user = options->outputs.view.omits_user;
	options->selection.omits_kernel = options->outputs.view.omits_kernel;
	return sw_check_outputs(&options->outputs, "report");
}

static int run_report(int argc, char **argv)
{
	struct options options = { 0 };
	int status = parse_options(argc, argv, &options);

	if (!status)
		status = make_report(&options, (const char *const *)argv + optind,
				     (size_t)(argc - optind));
	free(options.outputs.paths.items);
	free(options.bases.items);
	free(options.selection.processes.items);
	free(options.selection.threads.items);
	free(options.selection.functions.items);
	return status;
}

static const struct sw_command report_command = {
	.name = "report",
	.summary = "show what is hottest in stored profiles, compare them, or convert them",
	.usage =
		"INPUT... [OPTION...]\n\n"
		"Merges .pb.gz, .folded and perf.data files; - is standard input. It prints the hottest\n"
		"functions, or writes what -o names. A NAME may be a shell pattern.\n\n"
		"  --top N         print so many rows (20)\n"
		"  --callers NAME  print a function's callers and callees\n"
		"  --lines NAME    print a function's hottest lines\n"
		"  --diff BASE     compare with another profile, each scaled to its total\n"
		"  --process NAME  only this process, by name or id\n"
		"  --thread NAME   only this thread, by name or id\n"
		"  --function NAME only stacks that have this function\n"
		"  --no-inline     leave inlined frames out\n"
		"  --sysroot DIR   look for the files of a perf.data below DIR\n" SW_VIEW_USAGE,
	.examples = "  stapwind report server.pb.gz --callers 'malloc'\n"
		    "  stapwind report --diff before.pb.gz after.pb.gz -o change.html\n"
		    "  perf record --call-graph dwarf -o - make | stapwind report - -o make.pb.gz",
	.run = run_report,
};
SW_REGISTER_COMMAND(report_command);
