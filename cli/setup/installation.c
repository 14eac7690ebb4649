/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/installation.h"
#include "runtime/unwind/table/table.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FOLDERS 8

static const glob_t *marks(void)
{
	static glob_t found;

	if (!found.gl_pathc)
		glob(SW_DATADIR SW_MARK_PATTERN, 0, NULL, &found);
	return &found;
}

bool sw_is_plain_path(const char *path)
{
	return !strpbrk(path, " \t\r\n'\"\\$`#:%*?[]{}()<>|&;=~");
}

const char *sw_installation_fault(void)
{
	if (access(SW_HOOK, R_OK) != 0)
		return SW_HOOK " is missing; run 'make install'";
	if (!sw_is_plain_path(SW_DATADIR SW_BINDIR))
		return "make cannot take the path " SW_DATADIR
		       "; install under a prefix without spaces or punctuation";
	if (marks()->gl_pathc > 1)
		return "two installations are mixed in " SW_DATADIR "; remove it and install again";
	return NULL;
}

static uint64_t stamp;

/* A sum, so that the order in which a folder lists its files does not matter. */
static int add_to_stamp(const char *path, const struct stat *status, int type)
{
	FILE *file = type == FTW_F ? fopen(path, "re") : NULL;
	uint64_t hash = SW_CONTENT_HASH_SEED;
	char buffer[BUFSIZ];
	size_t size;

	(void)status;
	if (!file)
		return 0;
	while ((size = fread(buffer, 1, sizeof(buffer), file)) > 0)
		hash = sw_content_hash(hash, buffer, size);
	fclose(file);
	stamp += hash;
	return 0;
}

static uint64_t installation_stamp(void)
{
	if (!stamp) {
		add_to_stamp("/proc/self/exe", NULL, FTW_F);
		ftw(SW_DATADIR "/runtime", add_to_stamp, OPEN_FOLDERS);
		ftw(SW_DATADIR "/formats", add_to_stamp, OPEN_FOLDERS);
	}
	return stamp;
}

/*
 * The third option is normally -B and the mark's path, which make takes as setting an unused
 * variable. A new -B also makes stap repeat its slow queries of the kernel. To spare developers
 * that, an installation in a build folder has no mark, and passes a hash of its files with -D.
 */
char **sw_stap_options(void)
{
	static char hook[] = "-BMAKEFILES=" SW_HOOK, tapsets[] = "-I" SW_TAPSETS;
	static char *options[SW_STAP_OPTION_COUNT] = { hook, tapsets };

	if (!options[2] && marks()->gl_pathc)
		options[2] = sw_asprintf("-B%s", marks()->gl_pathv[0]);
	else if (!options[2])
		options[2] =
			sw_asprintf("-D" SW_STAMP_MACRO "_%016" PRIx64 "=1", installation_stamp());
	return options;
}

/*
 * stap expands the pattern at each run, as a shell would. So the line never changes, and yet the
 * cache's keys do when Stapwind is upgraded or removed.
 */
char *sw_rc_line(void)
{
	char **options = sw_stap_options();

	return sw_asprintf("%s %s %s\n", options[0], options[1],
			   marks()->gl_pathc ? "-B " SW_DATADIR SW_MARK_PATTERN : options[2]);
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
