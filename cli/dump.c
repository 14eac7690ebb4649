/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind dump: the table of an ELF file, or those in a file of raw tables, as text. */
#include "cli/command.h"
#include "cli/tables_options.h"
#include "translator/inspect/dump.h"

#include <errno.h>
#include <stdlib.h>

static int parse(int argc, char **argv, struct sw_dump_request *request)
{
	static const struct option names[] = { { "at", required_argument, NULL, 'a' },
					       SW_DEBUG_PATH_OPTION,
					       { 0 } };
	int letter;

	while ((letter = sw_next_translate_option(argc, argv, ":", names, &request->options)) > 0) {
		char *end;

		if (letter != 'a')
			return SW_EXIT_USAGE;
		errno = 0;
		*SW_PUSH(request->addresses) = strtoull(optarg, &end, 16);
		if (errno || *end || end == optarg || *optarg == '-')
			return sw_fail_usage("dump", "'%s' is not a hexadecimal address", optarg);
	}
	if (argc - optind != 1)
		return sw_fail_usage("dump", "give one file");
	request->path = argv[optind];
	request->options.symbols = true;
	request->options.lines = request->addresses.count;
	return SW_EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct sw_dump_request request = { .options = sw_default_translate_options() };
	int status = parse(argc, argv, &request);

	if (!status)
		status = sw_dump_tables(&request);
	free(request.addresses.items);
	return status;
}

static const struct sw_command dump_command = {
	.name = "dump",
	.summary = "print the rows and symbols of an ELF file or of raw tables",
	.usage = "[OPTION...] FILE\n\n"
		 "  --at=ADDRESS       only the symbol, line and rule there (hexadecimal; may be "
		 "repeated)\n" SW_DEBUG_PATH_HELP,
	.examples = "  stapwind dump /bin/dd\n"
		    "  stapwind dump --at=3f40 /bin/dd",
	.run = run,
};
SW_REGISTER_COMMAND(dump_command);
