/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind check: compares a table with libdw's reading of the same file, at every code address. */
#include "cli/command.h"
#include "cli/tables_options.h"
#include "translator/inspect/check.h"

static int run(int argc, char **argv)
{
	static const struct option names[] = { SW_DEBUG_PATH_OPTION, { 0 } };
	struct sw_translate_options options = sw_default_translate_options();
	int status = SW_EXIT_OK;

	if (sw_next_translate_option(argc, argv, ":", names, &options) > 0)
		return SW_EXIT_USAGE;
	if (optind == argc)
		return sw_fail_usage("check", "no file given");
	for (int i = optind; i < argc; i++)
		if (sw_check_file(argv[i], &options))
			status = SW_EXIT_FAILURE;
	return status;
}

static const struct sw_command check_command = {
	.name = "check",
	.summary = "compare every row of a file's table with libdw, and report coverage",
	.usage = "[OPTION...] FILE...\n\n"
		 "Exits with 1 if there is a difference.\n\n" SW_DEBUG_PATH_HELP,
	.examples = "  stapwind check /usr/lib/x86_64-linux-gnu/libc.so.6",
	.run = run,
};
SW_REGISTER_COMMAND(check_command);
