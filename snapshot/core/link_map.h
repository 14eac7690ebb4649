/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The dynamic linker keeps a list of the loaded libraries in the process's memory, so a core holds
 * it too. It tells which files were mapped when the core itself does not, as qemu-user's do not. It
 * also has the paths by which the process opened them, which may differ from those that the kernel
 * lists.
 */
#ifndef SW_SNAPSHOT_CORE_LINK_MAP_H
#define SW_SNAPSHOT_CORE_LINK_MAP_H

#include "snapshot/core/file.h"

/* Adds the mappings of the executable and of that list. Both paths may be null. */
void sw_core_map_from_link_map(struct sw_core_file *core, const char *executable,
			       const char *sysroot);

/* The path that the process used, which may be relative, or null. `executable` may be null. */
const char *sw_core_executable_name(struct sw_core_file *core);
const char *sw_core_library_name(struct sw_core_file *core, Elf *executable,
				 const char *listed_path);

#endif
