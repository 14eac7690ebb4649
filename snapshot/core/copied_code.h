/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * To run on huge pages, a program may copy its code to anonymous memory and move that back in
 * place. The core then lists no file there. But the ELF headers say where the code belongs, and the
 * object's other segments still name the file.
 */
#ifndef SW_SNAPSHOT_CORE_COPIED_CODE_H
#define SW_SNAPSHOT_CORE_COPIED_CODE_H

#include "snapshot/core/file.h"

/* Adds a mapping, marked `is_copy`, for each piece of dumped code in such a place. */
void sw_core_map_copied_code(struct sw_core_file *core);

#endif
