/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind stap: one run of stap with Stapwind, whatever its rc file says. */
#include "cli/command.h"
#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"
#include "cli/setup/module_aliases.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run(int argc, char **argv)
{
	const char *fault = sw_installation_fault();
	char **command, *conflict;
	int status;

	if (fault)
		return sw_fail("%s", fault);
	conflict = sw_makefiles_conflict(argv);
	if (conflict)
		sw_warn("%s", conflict);
	free(conflict);
	sw_follow_module_aliases(argv);
	command = sw_calloc((size_t)argc + SW_STAP_OPTION_COUNT + 1, sizeof(*command));
	command[0] = argv[0];
	memcpy(command + 1, sw_stap_options(), SW_STAP_OPTION_COUNT * sizeof(*command));
	memcpy(command + 1 + SW_STAP_OPTION_COUNT, argv + 1, (size_t)(argc - 1) * sizeof(*command));
	execvp(command[0], command);
	status = sw_fail("cannot run stap: %s; see 'stapwind doctor'", strerror(errno));
	free(command);
	return status;
}

static const struct sw_command stap_command = {
	.name = "stap",
	.summary = "run stap once with Stapwind, with no set-up",
	.usage = "STAP_ARGUMENT...\n\nA module's alias after -d, such as ext3, is followed.",
	.examples = "  stapwind stap -e 'probe syscall.write { print_ubacktrace(); exit() }' -c ls",
	.run = run,
};
SW_REGISTER_COMMAND(stap_command);
