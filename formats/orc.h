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

/* What an entry counts the CFA or the saved rbp from. */
enum sw_orc_base {
	SW_ORC_UNKNOWN,
	SW_ORC_UNDEFINED,
	SW_ORC_CFA,
	SW_ORC_AX,
	SW_ORC_DX,
	SW_ORC_DI,
	SW_ORC_BP,
	SW_ORC_SP,
	SW_ORC_R10,
	SW_ORC_R13,
	SW_ORC_BP_INDIRECT,
	SW_ORC_SP_INDIRECT,
	SW_ORC_BASES
};

/* ORC is private to the kernel, which renumbers its fields from time to time. */
struct sw_orc_layout {
	sw_u8 bases[16];      /* the enum sw_orc_base of each number */
	sw_bool has_end_type; /* the end of a stack is a type of entry, and not a flag */
};

/*
 * The layout of a file, from its sections .orc_header, which may be empty, and .orc_unwind. Null if
 * the header names a layout that is not known here.
 */
SW_API const struct sw_orc_layout *sw_orc_layout(const sw_u8 *header, sw_size header_size,
						 const sw_u8 *entries, sw_size size);

SW_API void sw_orc_rule(const struct sw_orc_layout *layout, const sw_u8 entry[SW_ORC_ENTRY_SIZE],
			struct sw_rule *rule);

#endif
