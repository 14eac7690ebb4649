/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/command.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

int sw_parse_positive(const char *command, const char *name, const char *text, uint64_t *number)
{
	if (sw_parse_number(text, 10, INT32_MAX, number) && *number)
		return SW_EXIT_OK;
	return sw_fail_usage(command, "%s takes a whole number above 0, not '%s'", name, text);
}

int sw_check_sysroot(const char *sysroot)
{
	struct stat root;

	if (sysroot && stat(sysroot, &root) != 0)
		return sw_fail("%s: %s", sysroot,
			       errno == ENOENT ? "no such folder" : strerror(errno));
	if (sysroot && !S_ISDIR(root.st_mode))
		return sw_fail("%s: not a folder", sysroot);
	return SW_EXIT_OK;
}
