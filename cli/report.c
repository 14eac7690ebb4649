/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind report: a profile from what `perf record` has written. */
#include "cli/command.h"
#include "cli/outputs.h"
#include "profile/sources/perf/data.h"
#include "profile/writers/writers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int report(const char *path, const char *sysroot, const struct sw_profile_outputs *outputs)
{
	const bool is_piped = !strcmp(path, "-");
	FILE *in = is_piped ? stdin : fopen(path, "re");
	struct sw_recording recording;
	enum sw_reading reading;
	int status;

	if (!in)
		return sw_fail("%s: %s", path, strerror(errno));
	sw_recording_init(&recording, "cpu", outputs->view);
	reading = sw_read_perf_data(in, is_piped ? "standard input" : path, sysroot, &recording);
	if (!is_piped)
		fclose(in);
	status = reading == SW_READ_NOTHING ? SW_EXIT_FAILURE
					    : sw_write_outputs(outputs, &recording);
	sw_recording_deinit(&recording);
	return reading == SW_READ_WHOLE ? status : SW_EXIT_FAILURE;
}

static int run_report(int argc, char **argv)
{
	static const struct option options[] = { { "sysroot", required_argument, NULL, 's' },
						 SW_VIEW_OPTIONS,
						 { 0 } };
	struct sw_profile_outputs outputs = { 0 };
	int option, status = SW_EXIT_OK;
	const char *sysroot = NULL;

	while (!status && (option = sw_next_option(argc, argv, ":o:", options)) != -1) {
		if (option == 's')
			sysroot = optarg;
		else if (!sw_take_output_option(&outputs, option, optarg))
			status = SW_EXIT_USAGE;
	}
	if (!status && argc - optind != 1)
		status =
			sw_fail_usage("report", "name one perf.data file, or - for standard input");
	if (!status)
		status = sw_check_outputs(&outputs, "report");
	if (!status)
		status = sw_check_sysroot(sysroot);
	if (!status)
		status = report(argv[optind], sysroot, &outputs);
	free(outputs.paths.items);
	return status;
}

static const struct sw_command report_command = {
	.name = "report",
	.summary = "turn a perf.data file into a flame graph or a pprof file",
	.usage = "PERF_DATA [--sysroot DIR] [--threads] [--user | --kernel] -o FILE\n\n"
		 "  PERF_DATA       what 'perf record' has written; - is standard input\n"
		 "  --sysroot DIR   look for the recorded programs' files below DIR\n" SW_VIEW_USAGE
		 "\n\n"
		 "A file that is cut short or damaged gives what it has, and the exit status 1.",
	.examples = "  stapwind report perf.data -o server.html\n"
		    "  perf record --call-graph dwarf -o - make | stapwind report - -o make.pb.gz",
	.run = run_report,
};
SW_REGISTER_COMMAND(report_command);
