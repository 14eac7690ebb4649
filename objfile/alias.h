/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Several symbols often name one address, and a stack should show the one that a programmer would
 * call: `read` before `__read`, and `raise` before `gsignal`. Tables and reports both choose here,
 * so that they agree.
 */
#ifndef SW_OBJFILE_ALIAS_H
#define SW_OBJFILE_ALIAS_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

struct sw_alias {
	const char *name;
	uint32_t rank; /* from sw_alias_rank */
};

/*
 * Higher is better. In order of weight: a symbol has a size, is not local, has few leading
 * underscores, and is not weak. Weakness counts least because libc's public names are often weak.
 */
uint32_t sw_alias_rank(const char *name, const GElf_Sym *entry);

/* Sorts the best first: by rank, then the shorter name, then alphabetically. */
int sw_compare_aliases(const struct sw_alias *a, const struct sw_alias *b);

/* The length of a name without a suffix such as @@GLIBC_2.2.5. */
size_t sw_unversioned_length(const char *name);

/* Not an ARM mapping symbol ($x, $d.1) or an assembler's local label. */
bool sw_is_symbol_name(const char *name);

#endif
