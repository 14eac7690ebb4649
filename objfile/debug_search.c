/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/debug_search.h"

#include "objfile/locate.h"
#include "util/memory.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

static char *find_local_file(const char *path, const char *folders)
{
	struct sw_elf_file file, debug;
	struct sw_debug_request request = { .file = &file, .path = path, .folders = folders };
	int fd = sw_open_regular_file(path);
	char *found;

	if (fd < 0 || sw_elf_open(&file, fd))
		return NULL;
	found = sw_find_debug_file(&request, &debug);
	sw_elf_close(&debug);
	sw_elf_close(&file);
	return found;
}

static char *own_debug_file(const struct sw_debug_search *search, Dwfl_Module *module)
{
	GElf_Addr bias;
	char *build_id, *path;

	if (search->local_file)
		return sw_asprintf("%s", search->local_file);
	build_id = sw_build_id_of(dwfl_module_getelf(module, &bias));
	path = build_id ? sw_fetch_from_server(build_id, true) : NULL;
	free(build_id);
	return path;
}

static char *shared_build_id(Dwarf *dwarf)
{
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &bytes);

	return size > 0 ? sw_hex(bytes, (size_t)size) : NULL;
}

/* libdw asks for the debug file, and later for the one that dwz made it share. */
static int open_debug_file(Dwfl_Module *module, void **search, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	Dwarf_Addr bias;
	char *build_id;
	int fd = -1;

	if (!link || checksum) {
		*found = own_debug_file(*search, module);
		return *found ? sw_open_regular_file(*found) : -1;
	}
	/* Tables have no use for a shared file, so the search for that is libdw's. */
	build_id = shared_build_id(dwfl_module_getdwarf(module, &bias));
	if (build_id)
		fd = sw_if_right_descriptor(dwfl_standard_find_debuginfo(module, search, name, base,
									 path, link, 0, found),
					    build_id);
	if (fd < 0) {
		free(*found);
		*found = sw_locate_by_build_id(build_id, NULL, true);
		fd = *found ? sw_open_regular_file(*found) : -1;
	}
	free(build_id);
	return fd;
}

void sw_debug_search_init(struct sw_debug_search *search, const char *path, const char *sysroot)
{
	search->folders = sw_debug_folders(sysroot);
	search->local_file = path ? find_local_file(path, search->folders) : NULL;
	search->callbacks = (Dwfl_Callbacks){ .find_debuginfo = open_debug_file,
					      .section_address = dwfl_offline_section_address,
					      .debuginfo_path = &search->folders };
}

void sw_debug_search_deinit(struct sw_debug_search *search)
{
	free(search->folders);
	free(search->local_file);
}

void sw_debug_search_attach(struct sw_debug_search *search, Dwfl_Module *module)
{
	void **user;

	dwfl_module_info(module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
	*user = search;
}

/* When we have found no shared file, libdw opens whatever is at the path that the link names. */
Dwarf *sw_checked_dwarf(Dwfl_Module *module, Dwarf_Addr *bias)
{
	Dwarf *dwarf = dwfl_module_getdwarf(module, bias), *shared = dwarf_getalt(dwarf);
	char *wanted, *found;
	bool is_right;

	if (!shared)
		return dwarf;
	wanted = shared_build_id(dwarf);
	found = sw_build_id_of(dwarf_getelf(shared));
	is_right = wanted && found && !strcmp(wanted, found);
	free(wanted);
	free(found);
	return is_right ? dwarf : NULL;
}
