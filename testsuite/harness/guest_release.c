/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A preload that makes uname report the release in GUEST_RELEASE. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* stap's children do not need it, and `--ldd` would list it. */
__attribute__((constructor)) static void stay_in_this_process(void)
{
	unsetenv("LD_PRELOAD");
}

int uname(struct utsname *name)
{
	const char *release = getenv("GUEST_RELEASE");
	int status = (int)syscall(SYS_uname, name);

	if (!status && release)
		snprintf(name->release, sizeof(name->release), "%s", release);
	return status;
}
