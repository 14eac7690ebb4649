/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads ORC, the x86_64 kernel's own unwind format, in a file or in the running kernel. It is two
 * parallel arrays: .orc_unwind_ip has addresses, each relative to its own place, and .orc_unwind
 * has an entry for each that says how to find the caller's sp and rbp.
 */
#ifndef SW_FORMATS_ORC_H
#define SW_FORMATS_ORC_H

#include "../runtime/unwind/rule.h"

/* The size of an entry of .orc_unwind. */
#define SW_ORC_ENTRY_SIZE 6

/* Linux 6.3 had a layout of its own, which nothing marks and this does not read. */
enum sw_orc_layout { SW_ORC_UNTIL_6_2, SW_ORC_SINCE_6_4 };

/* False if the contents of .orc_header, which is empty before 6.4, name a layout not known here. */
SW_API sw_bool sw_orc_layout(const sw_u8 *header, sw_size size, enum sw_orc_layout *layout);

SW_API void sw_orc_rule(enum sw_orc_layout layout, const sw_u8 entry[SW_ORC_ENTRY_SIZE],
			struct sw_rule *rule);

#endif
