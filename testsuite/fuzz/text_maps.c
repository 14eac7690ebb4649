/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The library's reader of /proc/self/maps. The parameter gives an address and the room for a path.
 */
#include "text.h"

#include "lib/process/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAPS "files/tmp/maps"

/* It makes its own system calls, which the linker cannot divert. */
#define sw_syscall(number, a, b, c, d) \
	sw_syscall(number, a, (number) == SYS_openat ? (long)MAPS : (b), c, d)
#include "lib/process/memory.c" /* NOLINT(bugprone-suspicious-include) */

void read_maps(struct input input, FILE *in, unsigned parameter)
{
	const sw_addr address = (sw_addr)parameter << 8;
	char *path = parameter ? malloc(parameter) : NULL;
	struct sw_mapping mapping = { 0 };

	(void)in;
	write_input(MAPS, input);
	if (sw_find_mapping(address, &mapping, path, parameter)) {
		assert(address - mapping.range.start < mapping.range.size);
		assert(!path || (strlen(path) < parameter && !strchr(path, '\n')));
	} else {
		assert(!input.size || !*input.bytes);
	}
	free(path);
}
