/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind calls: traces the entries and exits of functions built with -finstrument-functions. */
#include "cli/calls.h"

#include "cli/command.h"
#include "profile/writers/writers.h"

#include <stdio.h>
#include <string.h>

#define USAGE                                                                                     \
	"record [--fast] [--block] [--buffer=KIB] -o DIR [--] COMMAND...\n"                       \
	"       stapwind calls report [--table | --stacks | -o FILE] [FILTER...] DIR\n\n"         \
	"record runs a program built with -finstrument-functions, and traces it with LTTng.\n"    \
	"  --fast        smaller events, for programs whose calls all return; implies --block\n"  \
	"  --block       make the program wait when a buffer is full, instead of losing events\n" \
	"  --buffer=KIB  the buffer of each CPU, a power of two from 16 (default 16384)\n\n"      \
	"report prints a trace as an indented call tree.\n"                                       \
	"  --table       each function's calls, total time and self time instead\n"               \
	"  --stacks      each event with its whole stack instead\n"                               \
	"  -o FILE       write .json (Trace Events), " SW_PROFILE_EXTENSIONS "\n"                 \
	"  --depth N        only the first N levels\n"                                            \
	"  --min-time TIME  only calls that took this long, as in 50us\n"                         \
	"  --function NAME  only its calls and theirs; NAME may be a shell pattern"

#if !defined(HAVE_LTTNG_UST) || !defined(HAVE_LTTNG_CTL)
int sw_calls_record(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	return sw_fail("this build cannot record calls: install LTTng 2.13 or later (Debian: "
		       "liblttng-ust-dev, liblttng-ctl-dev and lttng-tools), and configure again");
}
#endif

#ifndef HAVE_BABELTRACE
int sw_calls_report(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	return sw_fail("this build cannot read traces: install libbabeltrace2 "
		       "(Debian: libbabeltrace2-dev), and configure again");
}
#endif

static int run_calls(int argc, char **argv)
{
	const char *action = argv[1];

	if (argc < 2)
		return sw_fail_usage("calls", "say 'record' or 'report'");
	if (strcmp(action, "record") != 0 && strcmp(action, "report") != 0)
		return sw_fail_usage("calls", "unknown action '%s'", action);
	if (argc > 2 && sw_asks_for_help(argv[2])) {
		puts("usage: stapwind calls " USAGE);
		return SW_EXIT_OK;
	}
	argv[1] = argv[0];
	return (strcmp(action, "record") ? sw_calls_report : sw_calls_record)(argc - 1, argv + 1);
}

static const struct sw_command calls_command = {
	.name = "calls",
	.summary = "trace function entries and exits with LTTng, and report on them",
	.usage = USAGE,
	.examples = "  stapwind calls record -o trace -- ./a.out\n"
		    "  stapwind calls report --table trace",
	.run = run_calls,
};
SW_REGISTER_COMMAND(calls_command);
