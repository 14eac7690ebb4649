/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/tables_options.h"
#include "cli/command.h"

static void print_warning(void *context, const char *message)
{
	(void)context;
	sw_warn("%s", message);
}

struct sw_translate_options sw_default_translate_options(void)
{
	return (struct sw_translate_options){ .find_debug_file = true, .warn = print_warning };
}

int sw_next_translate_option(int argc, char **argv, const char *letters, const struct option *names,
			     struct sw_translate_options *options)
{
	int letter;

	while ((letter = getopt_long(argc, argv, letters, names, NULL)) == 'D')
		options->debug_path = optarg;
	if (letter == ':')
		sw_fail_usage(argv[0], "option '%s' needs a value", argv[optind - 1]);
	else if (letter == '?' && optopt && argv[optind - 1][1] != '-')
		sw_fail_usage(argv[0], "unknown option '-%c'", optopt);
	else if (letter == '?')
		sw_fail_usage(argv[0], "unknown option '%s'", argv[optind - 1]);
	return letter == ':' ? '?' : letter;
}
