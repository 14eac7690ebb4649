/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/locate.h"

#include "runtime/unwind/table/table.h"
#include "util/memory.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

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

const char *sw_open_error(void)
{
	return errno == ESPIPE ? "not a regular file" : strerror(errno);
}

Elf *sw_map_elf(const char *path)
{
	int fd = sw_open_regular_file(path);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	errno = 0;
	return elf;
}

uint64_t sw_load_bias(Elf *elf, uint64_t start)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			return start - (segment.p_vaddr - segment.p_offset);
	return 0;
}

bool sw_is_deleted_path(const char *path)
{
	size_t size = strlen(path);

	return size > strlen(DELETED) && !strcmp(path + size - strlen(DELETED), DELETED);
}

char *sw_path_without_deleted(const char *path)
{
	size_t size = strlen(path) - (sw_is_deleted_path(path) ? strlen(DELETED) : 0);

	return sw_asprintf("%.*s", (int)size, path);
}

static char *build_id_problem(Elf *elf, const char *build_id)
{
	char *found = sw_build_id_of(elf), *problem = NULL;

	if (!found || strcmp(found, build_id) != 0)
		problem =
			sw_asprintf("its build-id is %s, not %s", found ? found : "none", build_id);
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
		problem = sw_asprintf("not an ELF file");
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
		return sw_asprintf("%s", sw_open_error());
	problem = descriptor_problem(fd, build_id);
	close(fd);
	return problem;
}

char *sw_if_right_file(char *path, const char *build_id)
{
	char *problem = sw_file_problem(path, build_id);

	if (!problem)
		return path;
	free(problem);
	free(path);
	return NULL;
}

int sw_if_right_descriptor(int fd, const char *build_id)
{
	char *problem = fd < 0 ? NULL : descriptor_problem(fd, build_id);

	if (!problem)
		return fd;
	free(problem);
	close(fd);
	return -1;
}

char *sw_path_of_descriptor(int fd)
{
	return sw_asprintf("/proc/self/fd/%d", fd);
}

static int ask_server(Dwfl *session, const char *build_id, bool debug)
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
	/* libdw does not check the build-id of what the server sent. */
	return sw_if_right_descriptor(fd, build_id);
}

/*
 * libdw is given no folders to search. If it found a file there when called this way, ending the
 * session would close descriptor 0.
 */
char *sw_fetch_from_server(const char *build_id, bool debug)
{
	char *no_folders = "", *link, *path;
	const Dwfl_Callbacks callbacks = { .debuginfo_path = &no_folders };
	Dwfl *session = dwfl_begin(&callbacks);
	int fd = session ? ask_server(session, build_id, debug) : -1;

	dwfl_end(session);
	if (fd < 0)
		return NULL;
	link = sw_path_of_descriptor(fd);
	path = realpath(link, NULL);
	free(link);
	close(fd);
	return path;
}

static char *find_in_debug_folder(const char *root, const char *build_id, bool debug)
{
	char *folder = sw_asprintf("%s" SW_DEBUG_FOLDER, root);
	char *path = sw_build_id_path(folder, build_id, debug);

	free(folder);
	return sw_if_right_file(path, build_id);
}

char *sw_locate_by_build_id(const char *build_id, const char *sysroot, bool debug)
{
	char *path;

	if (!build_id || strlen(build_id) < 2)
		return NULL;
	path = sysroot ? find_in_debug_folder(sysroot, build_id, debug) : NULL;
	if (!path)
		path = find_in_debug_folder("", build_id, debug);
	return path ? path : sw_fetch_from_server(build_id, debug);
}

char *sw_locate_object(const struct sw_wanted_object *wanted, char **problem)
{
	char *path = sw_asprintf("%s%s", wanted->sysroot ? wanted->sysroot : "", wanted->path);
	char *cause = sw_file_problem(path, wanted->build_id), *found;

	*problem = NULL;
	if (!cause)
		return path;
	found = sw_locate_by_build_id(wanted->build_id, wanted->sysroot, false);
	if (!found)
		*problem = sw_asprintf("%s: %s", path, cause);
	free(cause);
	free(path);
	return found;
}

const void *sw_own_vdso(size_t *size)
{
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	*size = image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0;
	return image;
}
