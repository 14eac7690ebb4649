/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The linker gathers every SW_REGISTER_COMMAND between these. */
extern const struct sw_command *const commands[] __asm__("__start_sw_commands")
	__attribute__((weak));
extern const struct sw_command *const commands_end[] __asm__("__stop_sw_commands")
	__attribute__((weak));

static void list_commands(FILE *out)
{
	fputs("usage: stapwind COMMAND [ARGUMENT...]\n\n", out);
	for (const struct sw_command *const *command = commands; command < commands_end; command++)
		if ((*command)->summary)
			fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fputs("\nExamples:\n"
	      "  sudo stapwind enable\n"
	      "  sudo stap -e 'probe syscall.write { print_ubacktrace(); exit() }' -c ls\n\n"
	      "'stapwind COMMAND --help' says more; 'stapwind --version' gives the version.\n",
	      out);
}

static int run(int argc, char **argv)
{
	if (argc < 1) {
		list_commands(stderr);
		return SW_EXIT_USAGE;
	}
	if (sw_asks_for_help(argv[0])) {
		list_commands(stdout);
		return SW_EXIT_OK;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("stapwind " PACKAGE_VERSION);
		return SW_EXIT_OK;
	}
	for (const struct sw_command *const *command = commands; command < commands_end;
	     command++) {
		if (strcmp((*command)->name, argv[0]) != 0)
			continue;
		if (argc < 2 || !sw_asks_for_help(argv[1]))
			return (*command)->run(argc, argv);
		printf("usage: stapwind %s %s\n", (*command)->name, (*command)->usage);
		if ((*command)->examples)
			printf("\nExamples:\n%s\n", (*command)->examples);
		return SW_EXIT_OK;
	}
	return sw_fail_usage("", "unknown command '%s'", argv[0]);
}

int main(int argc, char **argv)
{
	int status = run(argc - 1, argv + 1);

	if (fflush(stdout) != 0 || ferror(stdout))
		return sw_fail("standard output: %s", strerror(errno ? errno : EIO));
	return status;
}
