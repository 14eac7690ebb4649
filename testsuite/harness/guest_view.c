/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A preload that makes stap take the guest for the machine that it runs on. */
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* stap's children do not need it, and `--ldd` would list it. */
__attribute__((constructor)) static void stay_in_this_process(void)
{
	unsetenv("LD_PRELOAD");
}

/* stap runs a module only if it was built for the release and CPU that uname reports. */
int uname(struct utsname *name)
{
	const char *release = getenv("GUEST_RELEASE"), *machine = getenv("GUEST_MACHINE");
	int status = (int)syscall(SYS_uname, name);

	if (!status && release)
		snprintf(name->release, sizeof(name->release), "%s", release);
	if (!status && machine)
		snprintf(name->machine, sizeof(name->machine), "%s", machine);
	return status;
}

static bool is_within(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder)) && path[strlen(folder)] == '/';
}

/*
 * The sysroot has links to the folders that the guest shares with the host, and stap refuses a
 * file that resolves to outside it. Treat those links as mounts.
 */
char *realpath(const char *path, char *buffer)
{
	char *(*next)(const char *, char *) = dlsym(RTLD_NEXT, "realpath");
	const char *sysroot = getenv("GUEST_SYSROOT");
	char *resolved = next(path, buffer), *inside;

	if (!resolved || !sysroot || !is_within(path, sysroot) || is_within(resolved, sysroot) ||
	    !strcmp(resolved, sysroot) || asprintf(&inside, "%s%s", sysroot, resolved) < 0)
		return resolved;
	if (!buffer) {
		free(resolved);
		return inside;
	}
	snprintf(buffer, PATH_MAX, "%s", inside);
	free(inside);
	return buffer;
}
