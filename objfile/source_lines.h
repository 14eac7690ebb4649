/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The line table of one compilation unit, for the symbolizer. It leaves out the sequences of code
 * that the linker discarded, which libdw's table mixes with the rest.
 */
#ifndef SW_OBJFILE_SOURCE_LINES_H
#define SW_OBJFILE_SOURCE_LINES_H

#include "objfile/line_program.h"
#include "util/memory.h"
#include "util/range_index.h"

#include <elfutils/libdw.h>

struct sw_line_sequence {
	size_t first, count; /* among the rows */
};

/* All zeroes is empty. */
struct sw_source_lines {
	SW_VECTOR(struct sw_line_row) rows;
	SW_VECTOR(struct sw_line_sequence) sequences;
	struct sw_range_index sequence_ranges;
};

/* Linkers leave the code that they discard at address 0 or 1. */
static inline bool sw_is_discarded(uint64_t start)
{
	return start <= 1;
}

void sw_source_lines_init(struct sw_source_lines *lines, Dwarf_Die *unit);
void sw_source_lines_deinit(struct sw_source_lines *lines);

/* Of several rows at one address, the last. Null if no sequence holds the address. */
const struct sw_line_row *sw_source_line_at(const struct sw_source_lines *lines, uint64_t address);

#endif
