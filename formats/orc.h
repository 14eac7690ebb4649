/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the x86_64 kernel's ORC entries, in a file or in the running kernel. */
#ifndef SW_FORMATS_ORC_H
#define SW_FORMATS_ORC_H

#include "../runtime/unwind/rule.h"

/* An entry of .orc_unwind. Its address is the same index of .orc_unwind_ip, plus that word's own.
 */
#define SW_ORC_ENTRY_SIZE 6

/*
 * Reads the layout of Linux 4.14 to 6.2. Later kernels have an .orc_header section, and their
 * entries must not be passed here.
 */
SW_API void sw_orc_rule(const sw_u8 entry[SW_ORC_ENTRY_SIZE], struct sw_rule *rule);

#endif
