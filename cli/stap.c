/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind stap: one run of stap with Stapwind, whatever its rc file says. */
#include "cli/command.h"
#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"
#include "cli/setup/module_aliases.h"
#include "cli/setup/rc_file.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A second -B would change the keys of stap's cache, and make it repeat its slow kernel queries. */
static bool rc_file_suffices(void)
{
	struct sw_rc_file rc;
	const bool is_enabled =
		sw_rc_file_init(&rc, NULL) && rc.state == SW_RC_ENABLED && !rc.fault;
	char *conflict = sw_makefiles_conflict(rc.words.items);
	const bool suffices = is_enabled && !conflict;

	free(conflict);
	sw_rc_file_deinit(&rc);
	return suffices;
}

static int run(int argc, char **argv)
{
	const char *fault = sw_installation_fault();
	char **command, *conflict;
	size_t added;
	int status;

	if (fault)
		return sw_fail("%s", fault);
	conflict = sw_makefiles_conflict(argv);
	if (conflict)
		sw_warn("%s", conflict);
	free(conflict);
	sw_follow_module_aliases(argv);
	added = rc_file_suffices() ? 0 : SW_STAP_OPTION_COUNT;
	command = sw_calloc((size_t)argc + added + 1, sizeof(*command));
	command[0] = argv[0];
	memcpy(command + 1, sw_stap_options(), added * sizeof(*command));
	memcpy(command + 1 + added, argv + 1, (size_t)(argc - 1) * sizeof(*command));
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
