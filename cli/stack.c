/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind stack: the stack of every thread of running processes. */
#include "cli/command.h"
#include "snapshot/live/small_core.h"
#include "snapshot/print.h"
#include "util/text.h"

#include <stdlib.h>

static int print_process(pid_t pid, const struct sw_core_printer *printer, bool groups,
			 bool is_native)
{
	struct sw_small_core core;
	char *problem = sw_small_core_take(&core, pid);
	const struct sw_interner *problems = &core.dumped.problems;
	int status = SW_EXIT_OK;

	core.dumped.shows_only_native = is_native;
	if (problem)
		status = sw_fail("process %d: %s", pid, problem);
	else
		sw_core_print(&core.dumped, printer, groups);
	fflush(stdout);
	for (uint32_t i = 0; !problem && i < problems->count; i++) {
		sw_warn_printable("process %d: %s", pid, (const char *)sw_interned(problems, i));
		status = SW_EXIT_FAILURE;
	}
	free(problem);
	sw_small_core_deinit(&core);
	return status;
}

static int run_stack(int argc, char **argv)
{
	static const struct option options[] = { { "group", no_argument, NULL, 'g' },
						 { "json", no_argument, NULL, 'j' },
						 { "native", no_argument, NULL, 'n' },
						 { 0 } };
	const struct sw_core_printer *printer = &sw_core_text_printer;
	int option, status = SW_EXIT_OK;
	bool groups = false, is_native = false;
	uint64_t pid;

	while ((option = sw_next_option(argc, argv, ":", options)) != -1) {
		if (option == 'g')
			groups = true;
		else if (option == 'n')
			is_native = true;
		else if (option == 'j')
			printer = &sw_core_json_printer;
		else
			return SW_EXIT_USAGE;
	}
	if (optind == argc)
		return sw_fail_usage("stack", "name a process by its id");
	for (int i = optind; i < argc; i++)
		if (sw_parse_positive("stack", "PID", argv[i], &pid))
			return SW_EXIT_USAGE;
	for (int i = optind; i < argc; i++) {
		sw_parse_positive("stack", "PID", argv[i], &pid);
		if (i > optind && printer == &sw_core_text_printer)
			putchar('\n');
		if (print_process((pid_t)pid, printer, groups, is_native))
			status = SW_EXIT_FAILURE;
	}
	return status;
}

static const struct sw_command stack_command = {
	.name = "stack",
	.summary = "print the stack of every thread of a running process",
	.usage = "PID... [--group] [--json] [--native]\n\n"
		 "  --group  print a stack that several threads have only once\n"
		 "  --json   print JSON, an object for each process\n"
		 "  --native print the C frames of an interpreter in place of Python's\n\n"
		 "The process stands still only while its stacks are copied. Root also gets the\n"
		 "kernel's frames. Exits with 1 if a process, a thread or a file is missing.",
	.examples = "  stapwind stack 1234\n"
		    "  stapwind stack --group $(pgrep nginx)",
	.run = run_stack,
};
SW_REGISTER_COMMAND(stack_command);
