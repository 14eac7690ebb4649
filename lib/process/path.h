/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The file that a loaded object came from. The mapping at one of its addresses does not always say:
 * huge-page loaders replace the text by a copy, and a process may have no /proc. Signal-safe.
 */
#ifndef SW_LIB_PROCESS_PATH_H
#define SW_LIB_PROCESS_PATH_H

#include "lib/process/image.h"
#include "lib/process/memory.h"

/*
 * Stores as much of the path as fits, or "" if it is unknown. As the kernel gives it, it may end in
 * " (deleted)". The image needs its headers; `scratch` spares the stack.
 */
void sw_image_path(const struct sw_image *image, struct sw_mapping *scratch, char *path,
		   size_t size);

#endif
