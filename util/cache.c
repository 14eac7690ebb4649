/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/cache.h"

#include "util/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define UNUSED_SECONDS (30L * 24 * 60 * 60)

static void remove_unused(int cache)
{
	DIR *folder = fdopendir(dup(cache));
	time_t now = time(NULL);
	struct stat status;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!fstatat(cache, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    now - status.st_mtime > UNUSED_SECONDS)
			unlinkat(cache, entry->d_name, 0);
	closedir(folder);
}

int sw_open_cache(void)
{
	const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	char *parent = base && *base ? sw_asprintf("%s", base)
				     : sw_asprintf("%s/.cache", home ? home : "");
	char *path = sw_asprintf("%s/stapwind", parent);
	struct stat status;
	int cache;

	mkdir(parent, 0700);
	mkdir(path, 0700);
	cache = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	free(parent);
	free(path);
	/* Under sudo, HOME may be a user's, who must not choose root's tables or modules. */
	if (cache >= 0 &&
	    (fstat(cache, &status) || status.st_uid != geteuid() || (status.st_mode & 077))) {
		close(cache);
		return -1;
	}
	if (cache >= 0)
		remove_unused(cache);
	return cache;
}
