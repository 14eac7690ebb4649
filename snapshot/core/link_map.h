/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the mapped files of a core that does not list them, as qemu-user's do not. */
#ifndef SW_SNAPSHOT_CORE_LINK_MAP_H
#define SW_SNAPSHOT_CORE_LINK_MAP_H

#include "snapshot/core/file.h"

/* Adds those of the executable and of the dynamic linker's list. Both paths may be null. */
void sw_core_map_from_link_map(struct sw_core_file *core, const char *executable,
			       const char *sysroot);

#endif
