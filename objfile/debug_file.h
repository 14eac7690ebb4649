/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Distributions strip an object's symbols and DWARF into a separate debug file. This finds that
 * file on the local machine, by build-id or by the name in .gnu_debuglink, and checks that it is of
 * the same build. Tables and reports both use this search.
 */
#ifndef SW_OBJFILE_DEBUG_FILE_H
#define SW_OBJFILE_DEBUG_FILE_H

#include "objfile/elf_file.h"

#define SW_DEBUG_FOLDER "/usr/lib/debug"

struct sw_debug_request {
	const struct sw_elf_file *file;
	const char *path;    /* of `file` */
	const char *folders; /* as elfutils takes them; null for those without a sysroot */
	/* Called for a candidate that is unreadable, damaged or of another build. May be null. */
	void (*skipped)(void *context, const char *path, const char *fault);
	void *context;
};

/* Functions here return strings for the caller to free. */

/* Opens it as *debug and gives its path. Null if there is none, or the object needs none. */
char *sw_find_debug_file(const struct sw_debug_request *request, struct sw_elf_file *debug);

/* The folders to search for objects from below `sysroot`, which may be null. */
char *sw_debug_folders(const char *sysroot);

/* Where a debug folder keeps the debug file, or the object, of a build-id of two digits or more. */
char *sw_build_id_path(const char *folder, const char *build_id, bool debug);

char *sw_hex(const void *bytes, size_t size);
char *sw_build_id_of(Elf *elf); /* in hex, or null */

#endif
