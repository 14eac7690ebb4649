/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Recognises a file's code in anonymous memory. To get huge pages, some programs copy their code
 * there and move the copy to the original's address. The address then still says whose code it is:
 * the kernel remembers where the program's own lies, and a library's follows the rest of its file.
 * Safe in a probe.
 */
#ifndef SW_USER_MOVED_CODE_H
#define SW_USER_MOVED_CODE_H

#include "../walker.h"

/* If the address is in such code, gives its mapping the file, and the range and offset in that. */
static void sw_identify_moved_code(unsigned long address, struct sw_mapping *mapping);

#endif
