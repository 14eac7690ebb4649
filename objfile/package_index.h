/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A DWARF package joins the sections of many .dwo files. Its index, .debug_cu_index, has a row for
 * each unit and a column for each section, and says which part of that section is the unit's. Only
 * the strings are shared. See dwarf_package.h.
 */
#ifndef SW_OBJFILE_PACKAGE_INDEX_H
#define SW_OBJFILE_PACKAGE_INDEX_H

#include "formats/cursor.h"
#include "objfile/elf_contents.h"

struct sw_package_index {
	Elf *elf;
	unsigned version; /* 5, or 2 for GNU's */
	sw_u32 column_count, slot_count;
	struct sw_cursor ids, rows; /* a hash table */
	struct sw_cursor columns, offsets, sizes;
};

/* False if the file, which may be null, is not a package. */
bool sw_package_index_init(struct sw_package_index *index, Elf *elf);

/* An anonymous .dwo file with the unit's entries, strings and ranges, or -1. */
int sw_package_extract(const struct sw_package_index *index, uint64_t id);

#endif
