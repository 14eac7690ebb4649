/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * libFuzzer's entry point. Cores and profiles name files and build-ids, so while an input runs the
 * machine's own files and servers are out of reach. That also makes a run repeatable.
 */
#include "fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_confined;

static bool is_refused(const char *path)
{
	static const char own[] = "/proc/self/fd/", files[] = "files/";

	if (!is_confined || (!strstr(path, "..") && (!strncmp(path, files, strlen(files)) ||
						     (!strncmp(path, own, strlen(own)) &&
						      !strchr(path + strlen(own), '/')))))
		return false;
	errno = ENOENT;
	return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_open(const char *path, int flags, ...);
int __real_stat(const char *path, struct stat *status);
FTS *__real_fts_open(char *const *folders, int options, void *compare);

int __wrap_open(const char *path, int flags, mode_t mode)
{
	return is_refused(path) ? -1 : __real_open(path, flags, mode);
}

int __wrap_stat(const char *path, struct stat *status)
{
	return is_refused(path) ? -1 : __real_stat(path, status);
}

FTS *__wrap_fts_open(char *const *folders, int options, void *compare)
{
	return folders[1] || is_refused(*folders) ? NULL
						  : __real_fts_open(folders, options, compare);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int first_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	close(fd);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int first = first_free_descriptor();

	unsetenv("DEBUGINFOD_URLS");
	is_confined = true;
	fuzz((struct input){ bytes, size });
	is_confined = false;
	assert(first_free_descriptor() == first);
	return 0;
}
