/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the symbol that names an address of code, for the symbolizer. libdwfl gathers the symbols,
 * from the file, its debug file or MiniDebugInfo; this chooses among aliases, and gives those
 * without a size their extent.
 */
#ifndef SW_OBJFILE_FUNCTION_INDEX_H
#define SW_OBJFILE_FUNCTION_INDEX_H

#include "util/memory.h"
#include "util/range_index.h"

#include <elfutils/libdwfl.h>

struct sw_function;

/* All zeroes is empty. */
struct sw_function_index {
	SW_VECTOR(struct sw_function) functions;
	struct sw_range_index ranges;
	struct sw_range_index fdes; /* if a symbol lacks its size, or an address its symbol */
	bool has_fdes;
};

/* `dwarf` is the module's, or null. */
void sw_function_index_init(struct sw_function_index *index, Dwfl_Module *module, Dwarf *dwarf);
void sw_function_index_deinit(struct sw_function_index *index);

/* Takes an address as linked. Null if it has no name. */
const char *sw_function_at(const struct sw_function_index *index, uint64_t address);

/* The start of the FDE that covers an address, or else that address. */
uint64_t sw_fde_start(struct sw_function_index *index, Dwfl_Module *module, Dwarf *dwarf,
		      uint64_t address);

#endif
