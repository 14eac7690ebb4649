/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the function, the inlined calls and the source line at an address, from DWARF. libdw reads
 * the entries and the lists of files; this adds an index of units and functions by address.
 *
 * libdw's own search (dwarf_addrdie and dwarf_getscopes) finds nothing without .debug_aranges,
 * which clang leaves out, and walks a whole unit for each address, which is far slower: see "Why
 * not libdw" in doc/internals/translator.md.
 */
#ifndef SW_OBJFILE_SOURCE_INDEX_H
#define SW_OBJFILE_SOURCE_INDEX_H

#include "objfile/dwarf_package.h"
#include "objfile/site.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/range_index.h"

#include <elfutils/libdw.h>

struct sw_source_unit;

/* These must outlive the index. */
struct sw_source_files {
	Dwarf *dwarf;			      /* or null */
	struct sw_dwarf_package *package;     /* or null */
	const struct sw_range_index *symbols; /* of functions */
	uint64_t shift;			      /* from an address as linked to one in the DWARF */
};

struct sw_source_index {
	struct sw_source_files given;
	struct sw_range_index unit_ranges;
	struct sw_interner operators; /* the DIEs named operator() that have been looked at */
	SW_VECTOR(struct sw_source_frame) operator_frames;
	SW_VECTOR(struct sw_source_unit) units;
};

void sw_source_index_init(struct sw_source_index *index, struct sw_source_files given);
void sw_source_index_deinit(struct sw_source_index *index);

/* Sets one frame or more, innermost first: `symbol`, `file` and `line` where they are known. */
void sw_source_index_find(struct sw_source_index *index, uint64_t address, struct sw_site *site);

#endif
