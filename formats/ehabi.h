/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads the unwind tables of arm32's exception-handling ABI (EHABI). .ARM.exidx is a sorted index
 * of functions. An entry holds a few instructions that undo the function's prologue, or points to a
 * longer list in .ARM.extab.
 *
 * Nothing here allocates, locks or reads outside the bytes that it is given. Addresses are as
 * linked or as loaded, whichever the caller's are, and have no Thumb bit.
 */
#ifndef SW_FORMATS_EHABI_H
#define SW_FORMATS_EHABI_H

#include "../runtime/unwind/rule.h"

#define SW_EHABI_ENTRY_SIZE 8

struct sw_ehabi {
	const sw_u8 *index; /* .ARM.exidx */
	sw_size index_size;
	sw_addr index_address;
	const sw_u8 *tables; /* any bytes that include .ARM.extab */
	sw_size tables_size;
	sw_addr tables_address;
};

/* An entry covers the code from its start to the next entry's. */
struct sw_ehabi_entry {
	sw_addr start;
	sw_addr table; /* the address of its part of .ARM.extab, if has_table */
	sw_u32 word;   /* otherwise what it says */
	sw_bool has_table;
};

SW_INLINE sw_size sw_ehabi_count(const struct sw_ehabi *ehabi)
{
	return ehabi->index_size / SW_EHABI_ENTRY_SIZE;
}

SW_API struct sw_ehabi_entry sw_ehabi_entry(const struct sw_ehabi *ehabi, sw_size number);

/* Returns null, or what is wrong. The rule is SW_RULE_NONE after a fault, and for CANTUNWIND. */
SW_API const char *sw_ehabi_rule(const struct sw_ehabi *ehabi, const struct sw_ehabi_entry *entry,
				 struct sw_rule *rule);

/* The last entry has no end, so the caller must know that the site lies in the indexed code. */
SW_API void sw_ehabi_find_rule(const struct sw_ehabi *ehabi, sw_addr site, struct sw_rule *rule);

#endif
