/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/module_aliases.h"

#include "translator/pass/stap_options.h"
#include "util/memory.h"
#include "util/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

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

void sw_follow_module_aliases(char **argv)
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
