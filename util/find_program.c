/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/find_program.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes the path over. */
static char *if_program(char *path)
{
	struct stat status;

	if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
		return path;
	free(path);
	return NULL;
}

char *sw_find_program(const char *name)
{
	const char *given = getenv("PATH");
	char *folders, *rest, *found = NULL;

	if (strchr(name, '/'))
		return if_program(sw_asprintf("%s", name));
	rest = folders = sw_asprintf("%s", given ? given : "/bin:/usr/bin");
	for (const char *folder; !found && (folder = strsep(&rest, ":"));)
		found = if_program(sw_asprintf("%s/%s", *folder ? folder : ".", name));
	free(folders);
	return found;
}

bool sw_has_program(const char *name)
{
	char *path = sw_find_program(name);
	bool found = path;

	free(path);
	return found;
}
