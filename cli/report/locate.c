/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/report/locate.h"

#include "cli/report/memory.h"
#include "runtime/unwind/table.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *sw_hex(const void *bytes, size_t size)
{
	char *text = sw_allocate(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", ((const unsigned char *)bytes)[i]);
	return text;
}

int sw_open_regular_file(const char *path)
{
	struct stat status;

	/* Merely opening a device can have effects. */
	if (stat(path, &status) != 0)
		return -1;
	if (S_ISREG(status.st_mode))
		return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
	return -1;
}

static char *build_id_problem(Elf *elf, const char *build_id)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
	char *found = size > 0 ? sw_hex(bytes, (size_t)size) : sw_format("none"), *problem = NULL;

	if (strcmp(found, build_id) != 0)
		problem = sw_format("its build-id is %s, not %s", found, build_id);
	free(found);
	return problem;
}

static char *descriptor_problem(int fd, const char *build_id)
{
	char *problem = NULL;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = dwelf_elf_begin(fd);
	if (elf_kind(elf) != ELF_K_ELF)
		problem = sw_format("not an ELF file");
	else if (build_id)
		problem = build_id_problem(elf, build_id);
	elf_end(elf);
	return problem;
}

char *sw_file_problem(const char *path, const char *build_id)
{
	int fd = sw_open_regular_file(path);
	char *problem;

	if (fd < 0)
		return sw_format("%s", errno == ESPIPE ? "not a regular file" : strerror(errno));
	problem = descriptor_problem(fd, build_id);
	close(fd);
	return problem;
}

/* Passes on a descriptor if its file has the build-id. libdw takes a server's word for it. */
static int vetted(int fd, const char *build_id)
{
	char *problem = fd < 0 ? NULL : descriptor_problem(fd, build_id);

	if (!problem)
		return fd;
	free(problem);
	close(fd);
	return -1;
}

static char *path_of_descriptor(int fd)
{
	return sw_format("/proc/self/fd/%d", fd);
}

static int open_by_build_id(Dwfl *session, const char *build_id, bool debug)
{
	Dwfl_Module *module = dwfl_report_module(session, "", 0, 1);
	unsigned char bytes[SW_MAX_ID_SIZE];
	size_t size = 0;
	char *name = NULL;
	Elf *elf = NULL;
	int fd;

	for (; size < sizeof(bytes) && size < strlen(build_id) / 2; size++) {
		char digits[] = { build_id[2 * size], build_id[2 * size + 1], 0 };

		bytes[size] = (unsigned char)strtoul(digits, NULL, 16);
	}
	if (!module || dwfl_module_report_build_id(module, bytes, size, 0) != 0)
		return -1;
	if (debug)
		fd = dwfl_standard_find_debuginfo(module, NULL, "", 0, NULL, NULL, 0, &name);
	else
		fd = dwfl_build_id_find_elf(module, NULL, "", 0, &name, &elf);
	elf_end(elf);
	free(name);
	return vetted(fd, build_id);
}

char *sw_locate_by_build_id(const char *build_id, const char *sysroot, bool debug)
{
	struct sw_debug_search search;
	char *path = NULL;
	Dwfl *session;
	int fd;

	if (!build_id)
		return NULL;
	sw_debug_search_init(&search, sysroot);
	session = sw_must_have(dwfl_begin(&search.callbacks));
	fd = open_by_build_id(session, build_id, debug);
	if (fd >= 0) {
		char *link = path_of_descriptor(fd);

		path = realpath(link, NULL);
		free(link);
		close(fd);
	}
	dwfl_end(session);
	sw_debug_search_deinit(&search);
	return path;
}

char *sw_locate_object(const struct sw_wanted_object *wanted, char **problem)
{
	char *path = sw_format("%s%s", wanted->sysroot ? wanted->sysroot : "", wanted->path);
	char *cause = sw_file_problem(path, wanted->build_id), *found;

	*problem = NULL;
	if (!cause)
		return path;
	found = sw_locate_by_build_id(wanted->build_id, wanted->sysroot, false);
	if (!found)
		*problem = sw_format("%s: %s", path, cause);
	free(cause);
	free(path);
	return found;
}

char *sw_path_for_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("image", MFD_CLOEXEC);

	if (fd < 0)
		return NULL;
	if (write(fd, bytes, size) == (ssize_t)size)
		return path_of_descriptor(fd);
	close(fd);
	return NULL;
}

/* libdw asks for a module's debug file, and later for the one that dwz made it share. */
static char *wanted_debug_id(Dwfl_Module *module, bool shared)
{
	const unsigned char *bytes = NULL;
	const char *name;
	GElf_Addr ignored;
	ssize_t size;

	if (shared)
		size = dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &ignored), &name,
						    (const void **)&bytes);
	else
		size = dwfl_module_build_id(module, &bytes, &ignored);
	return size > 0 ? sw_hex(bytes, (size_t)size) : NULL;
}

static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	bool shared = link && !checksum;
	char *build_id = wanted_debug_id(module, shared);
	int fd = -1;

	/* With neither a build-id nor a checksum, nothing could show that a file belongs. */
	if (build_id || checksum)
		fd = vetted(dwfl_standard_find_debuginfo(module, data, name, base, path, link,
							 checksum, found),
			    build_id);
	if (fd < 0) {
		free(*found);
		*found = shared ? sw_locate_by_build_id(build_id, NULL, true) : NULL;
		fd = *found ? sw_open_regular_file(*found) : -1;
	}
	free(build_id);
	return fd;
}

void sw_debug_search_init(struct sw_debug_search *search, const char *sysroot)
{
	search->folders = sw_format(":.debug:%s%s/usr/lib/debug", sysroot ? sysroot : "",
				    sysroot ? "/usr/lib/debug:" : "");
	search->callbacks = (Dwfl_Callbacks){ .find_debuginfo = find_debug_file,
					      .section_address = dwfl_offline_section_address,
					      .debuginfo_path = &search->folders };
}

void sw_debug_search_deinit(struct sw_debug_search *search)
{
	free(search->folders);
}
