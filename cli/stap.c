/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind stap: one run of stap with Stapwind, whatever its rc file says. */
#include "cli/command.h"
#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"
#include "translator/pass/stap_options.h"
#include "util/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static FILE *open_aliases(char **argv)
{
	const char *release = NULL;
	struct utsname host;
	FILE *aliases;
	char *value, *path;

	for (int i = 1; (value = sw_next_stap_value(argv, &i, 'r')); i++)
		release = value;
	if (!release)
		release = uname(&host) ? "" : host.release;
	if (*release == '/')
		path = sw_asprintf("%s/modules.alias", release);
	else
		path = sw_asprintf("/lib/modules/%s/modules.alias", release);
	aliases = fopen(path, "re");
	free(path);
	return aliases;
}

/* The module that took over this name, as ext4 did ext3's, or null. */
static char *aliased_module(FILE *aliases, const char *name)
{
	char *prefix = sw_asprintf("alias %s ", name), *line = NULL, *module = NULL;
	size_t capacity = 0, length = strlen(prefix);

	rewind(aliases);
	while (!module && getline(&line, &capacity, aliases) > 0)
		if (!strncmp(line, prefix, length))
			module = sw_asprintf("%.*s", (int)strcspn(line + length, "\n"),
					     line + length);
	free(line);
	free(prefix);
	return module;
}

static void follow_aliases(char **argv)
{
	FILE *aliases = open_aliases(argv);
	char *name, *module;

	for (int i = 1; (name = sw_next_stap_value(argv, &i, 'd')); i++) {
		if (aliases && (module = aliased_module(aliases, name))) {
			sw_warn("%s is an alias of the module %s, which -d takes instead", name,
				module);
			argv[i] = sw_asprintf("%.*s%s", (int)(name - argv[i]), argv[i], module);
			free(module);
		}
	}
	if (aliases)
		fclose(aliases);
}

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
	follow_aliases(argv);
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
