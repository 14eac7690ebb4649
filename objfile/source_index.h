/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the function, the inlined calls and the source line at an address, from DWARF. libdw reads
 * the entries and the line tables; this adds an index of units and functions by address.
 *
 * libdw's own search (dwarf_addrdie and dwarf_getscopes) finds nothing without .debug_aranges,
 * which clang leaves out, and walks a whole unit for each address, which is far slower: see "Why
 * not libdw" in doc/internals/translator.md.
 */
#ifndef SW_OBJFILE_SOURCE_INDEX_H
#define SW_OBJFILE_SOURCE_INDEX_H

#include "objfile/site.h"
#include "util/memory.h"
#include "util/range_index.h"

#include <elfutils/libdw.h>

struct sw_source_unit;

struct sw_source_index {
	struct sw_range_index unit_ranges;
	SW_VECTOR(struct sw_source_unit) units;
};

/* `dwarf` may be null. */
void sw_source_index_init(struct sw_source_index *index, Dwarf *dwarf);
void sw_source_index_deinit(struct sw_source_index *index);

/* Sets one frame or more, innermost first: `symbol`, `file` and `line` where they are known. */
void sw_source_index_find(struct sw_source_index *index, uint64_t address, struct sw_site *site);

#endif
