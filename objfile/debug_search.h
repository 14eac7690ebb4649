/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Connects libdwfl to our search for debug files. libdwfl calls back when it wants an object's
 * debug file, and again for the file into which dwz moved the DWARF that several objects share. The
 * answer comes from debug_file.h or a debuginfod server, and is never of another build.
 */
#ifndef SW_OBJFILE_DEBUG_SEARCH_H
#define SW_OBJFILE_DEBUG_SEARCH_H

#include <elfutils/libdwfl.h>

/* It must not move once it is set up. */
struct sw_debug_search {
	Dwfl_Callbacks callbacks;
	char *folders;
	char *local_file; /* or null */
};

/* `path` is the object's, and is not needed afterwards. It and `sysroot` may be null. */
void sw_debug_search_init(struct sw_debug_search *search, const char *path, const char *sysroot);
void sw_debug_search_deinit(struct sw_debug_search *search);

/* Call it for the object's module, in a session begun with `callbacks`. */
void sw_debug_search_attach(struct sw_debug_search *search, Dwfl_Module *module);

/* As dwfl_module_getdwarf, but null if the part that dwz shares is of another build. */
Dwarf *sw_checked_dwarf(Dwfl_Module *module, Dwarf_Addr *bias);

#endif
