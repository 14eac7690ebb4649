/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/tables_options.h"
#include "cli/command.h"

int sw_next_translate_option(int argc, char **argv, const char *letters, const struct option *names,
			     struct sw_translate_options *options)
{
	int letter;

	while ((letter = sw_next_option(argc, argv, letters, names)) == 'D')
		options->debug_path = optarg;
	return letter;
}
