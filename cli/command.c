/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/command.h"

#include <string.h>

bool sw_asks_for_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

int sw_next_option(int argc, char **argv, const char *letters, const struct option *names)
{
	int letter = getopt_long(argc, argv, letters, names, NULL);

	if (letter == ':')
		sw_fail_usage(argv[0], "option '%s' needs a value", argv[optind - 1]);
	else if (letter == '?' && optopt && argv[optind - 1][1] != '-')
		sw_fail_usage(argv[0], "unknown option '-%c'", optopt);
	else if (letter == '?')
		sw_fail_usage(argv[0], "unknown option '%s'", argv[optind - 1]);
	return letter == ':' ? '?' : letter;
}
