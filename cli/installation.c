/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/installation.h"
#include "runtime/unwind/table.h"
#include "translator/memory.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPEN_FOLDERS 8

const char *sw_installation_fault(void)
{
	if (access(SW_HOOK, R_OK) != 0)
		return SW_HOOK " is missing; run 'make install'";
	if (strpbrk(SW_DATADIR SW_BINDIR, " \t\n'\"\\$`#:%*?[]{}()<>|&;=~"))
		return "make cannot take the path " SW_DATADIR
		       "; install under a prefix without spaces or punctuation";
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

uint64_t sw_installation_stamp(void)
{
	if (!stamp) {
		add_to_stamp("/proc/self/exe", NULL, FTW_F);
		ftw(SW_DATADIR "/runtime", add_to_stamp, OPEN_FOLDERS);
		ftw(SW_DATADIR "/formats", add_to_stamp, OPEN_FOLDERS);
	}
	return stamp;
}

char **sw_stap_options(void)
{
	static char hook[] = "-BMAKEFILES=" SW_HOOK, tapsets[] = "-I" SW_TAPSETS;
	static char define[sizeof("-D" SW_STAMP_MACRO "0x0123456789abcdef")];
	static char *options[SW_STAP_OPTION_COUNT] = { hook, tapsets, define };

	snprintf(define, sizeof(define), "-D" SW_STAMP_MACRO "0x%016" PRIx64,
		 sw_installation_stamp());
	return options;
}

char *sw_find_vmlinux(const char *build_tree, const char *release)
{
	char *candidates[] = { sw_asprintf("%s/vmlinux", build_tree),
			       sw_asprintf("/usr/lib/debug/boot/vmlinux-%s", release),
			       sw_asprintf("/usr/lib/debug/lib/modules/%s/vmlinux", release) };
	char *found = NULL;

	for (size_t i = 0; i < SW_COUNT(candidates); i++) {
		if (!found && !access(candidates[i], R_OK))
			found = candidates[i];
		else
			free(candidates[i]);
	}
	return found;
}
