/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind core: the stack of every thread in a core file. */
#include "cli/command.h"
#include "snapshot/print.h"
#include "util/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static int print_process(struct sw_core_process *process, const char *path,
			 const struct sw_core_printer *printer, bool groups)
{
	int status, error;

	sw_core_process_init(process);
	sw_core_print(process, printer, groups);
	for (uint32_t i = 0; i < process->problems.count; i++)
		sw_warn_printable("%s: %s", path, (const char *)sw_interned(&process->problems, i));
	error = sw_block_cache_error(process->core.blocks);
	if (error)
		sw_warn("%s: part of it cannot be read: %s", path, strerror(error));
	status = process->problems.count || error ? SW_EXIT_FAILURE : SW_EXIT_OK;
	sw_core_process_deinit(process);
	return status;
}

static int print_core(struct sw_core_process *process, const char *path,
		      const struct sw_core_printer *printer, bool groups)
{
	char *problem;
	int status;

	if (sw_check_sysroot(process->sysroot))
		return SW_EXIT_FAILURE;
	problem = sw_core_file_open(&process->core, path);
	status = problem ? sw_fail("%s: %s", path, problem)
			 : print_process(process, path, printer, groups);
	free(problem);
	sw_core_file_close(&process->core);
	return status;
}

static int run_core(int argc, char **argv)
{
	static const struct option options[] = { { "sysroot", required_argument, NULL, 's' },
						 { "group", no_argument, NULL, 'g' },
						 { "json", no_argument, NULL, 'j' },
						 { "native", no_argument, NULL, 'n' },
						 { 0 } };
	const struct sw_core_printer *printer = &sw_core_text_printer;
	struct sw_core_process process = { 0 };
	bool groups = false;
	int option;

	while ((option = sw_next_option(argc, argv, ":e:", options)) != -1) {
		if (option == 'e')
			process.executable = optarg;
		else if (option == 's')
			process.sysroot = optarg;
		else if (option == 'g')
			groups = true;
		else if (option == 'n')
			process.shows_only_native = true;
		else if (option == 'j')
			printer = &sw_core_json_printer;
		else
			return SW_EXIT_USAGE;
	}
	if (argc - optind != 1)
		return sw_fail_usage("core", "name one core file");
	return print_core(&process, argv[optind], printer, groups);
}

static const struct sw_command core_command = {
	.name = "core",
	.summary = "print the stack of every thread in a core file",
	.usage = "CORE [-e EXECUTABLE] [--sysroot DIR] [--group] [--json] [--native]\n\n"
		 "  -e EXECUTABLE  the program, if it is no longer where it ran from\n"
		 "  --sysroot DIR  look for the process's files below DIR\n"
		 "  --group        print a stack that several threads have only once\n"
		 "  --json         print JSON\n"
		 "  --native       print the C frames of an interpreter in place of Python's\n\n"
		 "Exits with 1 if the core is truncated, or a file is missing or of another build.",
	.examples = "  stapwind core core.1234\n"
		    "  stapwind core core.1234 -e ./server --json",
	.run = run_core,
};
SW_REGISTER_COMMAND(core_command);
