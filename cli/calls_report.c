/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind calls report: prints a trace, or writes it in another format. */
#include "calls/report/report.h"
#include "cli/calls.h"
#include "cli/command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* As in "1.5ms". */
static int parse_time(const char *text, uint64_t *nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	double time = strtod(text, &unit);

	for (size_t i = 0; i < SW_COUNT(units) && isdigit((unsigned char)*text); i++) {
		if (!strcmp(unit, units[i]) && time < (double)INT64_MAX) {
			*nanoseconds = (uint64_t)time;
			return SW_EXIT_OK;
		}
		time *= 1000;
	}
	return sw_fail_usage("calls", "--min-time takes a number and ns, us, ms or s, not '%s'",
			     text);
}

static int take_option(struct sw_report_request *request, int option)
{
	switch (option) {
	case '?':
		return SW_EXIT_USAGE;
	case 'd':
		return sw_parse_positive("calls", "--depth", optarg, &request->filter.depth);
	case 'f':
		request->filter.function = optarg;
		return SW_EXIT_OK;
	case 'm':
		return parse_time(optarg, &request->filter.min_time);
	default:
		if (request->form != SW_REPORT_TREE)
			return sw_fail_usage("calls", "give only one of --table, --stacks and -o");
		request->form = option == 't'	? SW_REPORT_TABLE
				: option == 's' ? SW_REPORT_STACKS
						: SW_REPORT_JSON;
		request->file = option == 'o' ? optarg : NULL;
		return SW_EXIT_OK;
	}
}

static int parse_options(int argc, char **argv, struct sw_report_request *request)
{
	static const struct option names[] = { { "table", no_argument, NULL, 't' },
					       { "stacks", no_argument, NULL, 's' },
					       { "depth", required_argument, NULL, 'd' },
					       { "function", required_argument, NULL, 'f' },
					       { "min-time", required_argument, NULL, 'm' },
					       { 0 } };
	const char *extension;
	int option;

	while ((option = sw_next_option(argc, argv, ":o:", names)) != -1)
		if (take_option(request, option))
			return SW_EXIT_USAGE;
	if (request->form == SW_REPORT_STACKS && request->filter.min_time)
		return sw_fail_usage("calls",
				     "--stacks lists events, which have no length for --min-time");
	if (optind + 1 != argc)
		return sw_fail_usage("calls", "name one folder, which holds the trace");
	request->folder = argv[optind];
	if (!request->file)
		return SW_EXIT_OK;
	request->write = sw_profile_writer_for(request->file);
	if (request->write)
		request->form = SW_REPORT_PROFILE;
	extension = strrchr(request->file, '.');
	if (request->write || (extension && !strcmp(extension, ".json")))
		return SW_EXIT_OK;
	return sw_fail_usage("calls", "%s: the name must end in .json, " SW_PROFILE_EXTENSIONS,
			     request->file);
}

int sw_calls_report(int argc, char **argv)
{
	struct sw_report_request request = { .form = SW_REPORT_TREE };
	int status = parse_options(argc, argv, &request);

	if (status)
		return status;
	return sw_report_calls(&request) ? SW_EXIT_OK : SW_EXIT_FAILURE;
}
