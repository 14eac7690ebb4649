/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `stapwind` is one program with many subcommands. Each has a file in cli/ that parses its
 * arguments, calls the folder that does the work, and chooses the messages and the exit status. The
 * file registers a struct sw_command, which main.c finds by name.
 */
#ifndef SW_CLI_COMMAND_H
#define SW_CLI_COMMAND_H

#include "util/message.h"

#include <getopt.h>
#include <stdbool.h>

struct sw_command {
	const char *name;
	const char *summary;  /* one line; null keeps an internal command out of the list */
	const char *usage;    /* the arguments, then any further lines of help */
	const char *examples; /* indented command lines, or null */
	/* argv[0] is the command's name. A leading -h or --help never reaches it. */
	int (*run)(int argc, char **argv);
};

/* Makes a command part of the program: linking its file is all that it takes. */
#define SW_REGISTER_COMMAND(command)                                  \
	static const struct sw_command *const sw_registered_##command \
		__attribute__((used, section("sw_commands"))) = &(command)

bool sw_asks_for_help(const char *argument);

/* Like getopt_long, but reports a mistake and gives '?'. `letters` must start with : or +:. */
int sw_next_option(int argc, char **argv, const char *letters, const struct option *names);

#endif
