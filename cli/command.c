/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/command.h"

#include "util/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sw_asks_for_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

int sw_next_option(int argc, char **argv, const char *letters, const struct option *names)
{
	int letter = getopt_long(argc, argv, letters, names, NULL);

	if (letter == ':')
		sw_fail_usage(argv[0], "option '%s' needs a value", argv[optind - 1]);
	else if (letter == '?' && optopt && argv[optind - 1][1] != '-')
		sw_fail_usage(argv[0], "unknown option '-%c'", optopt);
	else if (letter == '?')
		sw_fail_usage(argv[0], "unknown option '%s'", argv[optind - 1]);
	return letter == ':' ? '?' : letter;
}

/* In the build folder, in an installation that was moved, or where it was installed. */
char *sw_find_preload(const char *name)
{
	static const char *const nearby[] = { ".libs", "../.libs", "../lib" };
	char *self = realpath("/proc/self/exe", NULL), *found = NULL;

	for (size_t i = 0; self && !found && i < sizeof(nearby) / sizeof(*nearby); i++) {
		char *path = sw_asprintf("%.*s/%s/%s", (int)(strrchr(self, '/') - self), self,
					 nearby[i], name);

		found = realpath(path, NULL);
		free(path);
	}
	free(self);
	if (!found)
		found = sw_asprintf(SW_LIBDIR "/%s", name);
	if (access(found, R_OK) != 0)
		sw_fail("%s: %s", found, strerror(errno));
	else if (strpbrk(found, " :"))
		sw_fail("%s: a path with a space or a colon cannot be preloaded", found);
	else
		return found;
	free(found);
	return NULL;
}
