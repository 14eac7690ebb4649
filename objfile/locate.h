/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A profile, a trace or a core file records which objects were loaded, but by the time of the
 * report the file at that path may be gone or rebuilt. These functions find the right file: at its
 * path, in a debug folder or on a debuginfod server. They never return one with another build-id.
 */
#ifndef SW_OBJFILE_LOCATE_H
#define SW_OBJFILE_LOCATE_H

#include "objfile/debug_file.h"

#include <stddef.h>

/* What is known of an object that was loaded. */
struct sw_wanted_object {
	const char *path;     /* as the process saw it */
	const char *build_id; /* lower-case hex; null if unknown, and then the path is trusted */
	const char *sysroot;  /* where the process's root folder is now, or null */
};

/* Functions here return strings for the caller to free. */

/* The kernel adds " (deleted)" to the path of a file that is gone; a copy may be there again. */
char *sw_path_without_deleted(const char *path);
bool sw_is_deleted_path(const char *path);

/* Opens for reading without blocking, whatever the path names. Returns -1 and sets errno. */
int sw_open_regular_file(const char *path);

/* Maps a file for libelf. Null on failure, with errno 0 if it is the contents that are wrong. */
Elf *sw_map_elf(const char *path);

/* From an address as linked to one as loaded, if the file's first byte is at `start`. */
uint64_t sw_load_bias(Elf *elf, uint64_t start);

/* Why sw_open_regular_file or sw_map_elf has just failed. */
const char *sw_open_error(void);

/* Null if this is an ELF file with that build-id (with any, if it is null); else what is wrong. */
char *sw_file_problem(const char *path, const char *build_id);

/* Returns `path` if sw_file_problem finds nothing wrong; else frees it and returns null. */
char *sw_if_right_file(char *path, const char *build_id);

/*
 * Looks at the path, then by build-id in the debug folders and on the servers of DEBUGINFOD_URLS.
 * Returns null if that fails, and says in `problem` what was wrong at the path.
 */
char *sw_locate_object(const struct sw_wanted_object *wanted, char **problem);

/* Finds a release's vmlinux or, given its name or path, one of its modules. Null if that fails. */
char *sw_locate_kernel_file(const char *release, const char *module, const char *build_id);

/* The vmlinux of a build tree or else of a release, whatever its build-id, or null. */
char *sw_find_vmlinux(const char *build_tree, const char *release);

/* The look-up by build-id alone, of the debug file or of the object itself. */
char *sw_locate_by_build_id(const char *build_id, const char *sysroot, bool debug);

/* The same, but asks only the debuginfod servers. */
char *sw_fetch_from_server(const char *build_id, bool debug);

/* Gives `fd` back if its file has the build-id; else closes it and gives -1. */
int sw_if_right_descriptor(int fd, const char *build_id);

/* A path that gives the file for as long as the descriptor is open. */
char *sw_path_of_descriptor(int fd);

/* The vDSO of this process, as an ELF file, or null. It is not to be freed. */
const void *sw_own_vdso(size_t *size);

#endif
