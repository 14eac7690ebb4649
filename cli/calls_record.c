/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind calls record: runs a command with a preload, inside an LTTng session. */
#include "calls/record/record.h"
#include "cli/calls.h"
#include "cli/command.h"
#include "cli/preload.h"
#include "cli/setup/installation.h"
#include "util/text.h"

#include <stdlib.h>

#define DEFAULT_BUFFER_KIB 16384
#define MIN_BUFFER_KIB 16
#define MAX_BUFFER_KIB (1U << 22)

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

int sw_calls_record(int argc, char **argv)
{
	struct sw_session_request request = { .folder = "", .buffer_kib = DEFAULT_BUFFER_KIB };
	int status = parse_options(argc, argv, &request);
	char *preload;

	if (status)
		return status;
	preload = sw_find_preload(request.is_fast ? "libstapwind-calls-fast.so"
						  : "libstapwind-calls.so");
	sw_prepare_for_preload(argv[optind], "its own calls will not be traced");
	status = preload ? sw_record_calls(request, preload, argv + optind) : SW_EXIT_FAILURE;
	free(preload);
	return status;
}
