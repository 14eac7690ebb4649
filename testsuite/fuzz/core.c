/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* `stapwind core`, whole. The input is the core file, and files/ is the sysroot. */
#include "fuzz.h"

#include "cli/command.h"
#include "objfile/decompress.h"

#include <stdio.h>
#include <unistd.h>

/* The one command that is linked in. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
extern const struct sw_command *const __start_sw_commands[];

void fuzz(struct input input)
{
	int fd = sw_memory_file(input.bytes, input.size), status;
	char path[32];
	char *arguments[] = { "core", path, "--sysroot=files/", input.size & 1 ? "--json" : NULL,
			      NULL };

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	optind = 0;
	status = __start_sw_commands[0]->run(arguments[3] ? 4 : 3, arguments);
	assert(status == SW_EXIT_OK || status == SW_EXIT_FAILURE);
	close(fd);
}
