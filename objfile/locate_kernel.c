/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where distributions and kernel builds keep vmlinux and modules. */
#include "objfile/locate.h"

#include "runtime/unwind/base.h"
#include "util/memory.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A release goes between the two. Those with debug information come first. */
struct place {
	const char *before;
	const char *after;
};

static const struct place kernel_places[] = { { "/usr/lib/debug/boot/vmlinux-", "" },
					      { "/usr/lib/debug/lib/modules/", "/vmlinux" },
					      { "/lib/modules/", "/build/vmlinux" },
					      { "/boot/vmlinux-", "" } };
static const struct place module_places[] = { { "/usr/lib/debug/lib/modules/", "" },
					      { "/lib/modules/", "" } };

/* The kernel turns dashes into underscores, and the file may end in .ko.xz or .ko.debug. */
static bool is_file_of_module(const char *file, const char *module)
{
	for (; *module && *module != '.'; module++, file++)
		if (*file != *module && !(*file && strchr("-_", *file) && strchr("-_", *module)))
			return false;
	return !strncmp(file, ".ko", strlen(".ko"));
}

static int compare_entries(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static char *find_module(char *folder, const char *module, const char *build_id)
{
	char *folders[] = { folder, NULL }, *path = NULL;
	FTS *tree = fts_open(folders, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
			     compare_entries);
	const FTSENT *entry;

	if (!tree)
		return NULL;
	while (!path && (entry = fts_read(tree)))
		if (is_file_of_module(entry->fts_name, basename(module)))
			path = sw_if_right_file(sw_asprintf("%s", entry->fts_path), build_id);
	fts_close(tree);
	return path;
}

/* Takes the place over: the kernel's file, or a folder of modules. */
static char *look_in(char *place, const char *module, const char *build_id)
{
	char *path;

	if (!module)
		return sw_if_right_file(place, build_id);
	path = find_module(place, module, build_id);
	free(place);
	return path;
}

char *sw_locate_kernel_file(const char *release, const char *module, const char *build_id)
{
	const struct place *places = module ? module_places : kernel_places;
	size_t count = module ? SW_COUNT(module_places) : SW_COUNT(kernel_places);
	const char *tree = getenv("STAPWIND_KERNEL_TREE");
	char *path = NULL;

	if (tree && *tree)
		path = look_in(sw_asprintf("%s%s", tree, module ? "" : "/vmlinux"), module,
			       build_id);
	for (size_t i = 0; !path && release && i < count; i++)
		path = look_in(sw_asprintf("%s%s%s", places[i].before, release, places[i].after),
			       module, build_id);
	if (!path && module && *module == '/')
		path = sw_if_right_file(sw_asprintf("%s", module), build_id);
	return path ? path : sw_locate_by_build_id(build_id, NULL, true);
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
