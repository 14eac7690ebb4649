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
#include <stdint.h>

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

/*
 * For a pid or the like, which the usage calls `name`. Returns an exit status, after any message.
 */
int sw_parse_positive(const char *command, const char *name, const char *text, uint64_t *number);

/* It may be null. Returns an exit status, after any message. */
int sw_check_sysroot(const char *sysroot);

#endif
