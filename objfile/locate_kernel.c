/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where distributions and kernel builds keep vmlinux and modules. */
#include "objfile/locate.h"

#include "runtime/unwind/base.h"
#include "util/memory.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

/* A path with the kernel release in the middle. Places with debug information are listed first. */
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

static char *path_at(const struct place *place, const char *release)
{
	return sw_asprintf("%s%s%s", place->before, release, place->after);
}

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

/* Frees `folder`. */
static char *search_folder(char *folder, const char *module, const char *build_id)
{
	char *folders[] = { folder, NULL }, *path = NULL;
	FTS *tree = fts_open(folders, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
			     compare_entries);
	const FTSENT *entry;

	while (tree && !path && (entry = fts_read(tree)))
		if (is_file_of_module(entry->fts_name, basename(module)))
			path = sw_if_right_file(sw_asprintf("%s", entry->fts_path), build_id);
	if (tree)
		fts_close(tree);
	free(folder);
	return path;
}

static char *find_kernel(const char *tree, const char *release, const char *build_id)
{
	char *path =
		tree && *tree ? sw_if_right_file(sw_asprintf("%s/vmlinux", tree), build_id) : NULL;

	for (size_t i = 0; !path && release && i < SW_COUNT(kernel_places); i++)
		path = sw_if_right_file(path_at(&kernel_places[i], release), build_id);
	return path;
}

static char *find_module(const char *tree, const char *release, const char *module,
			 const char *build_id)
{
	char *path =
		tree && *tree ? search_folder(sw_asprintf("%s", tree), module, build_id) : NULL;

	for (size_t i = 0; !path && release && i < SW_COUNT(module_places); i++)
		path = search_folder(path_at(&module_places[i], release), module, build_id);
	if (!path && *module == '/')
		path = sw_if_right_file(sw_asprintf("%s", module), build_id);
	return path;
}

char *sw_locate_kernel_file(const char *release, const char *module, const char *build_id)
{
	const char *tree = getenv("STAPWIND_KERNEL_TREE");
	char *path = module ? find_module(tree, release, module, build_id)
			    : find_kernel(tree, release, build_id);

	return path ? path : sw_locate_by_build_id(build_id, NULL, true);
}

char *sw_find_vmlinux(const char *build_tree, const char *release)
{
	return find_kernel(build_tree, release, NULL);
}
