/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Assembly often leaves a function's symbol without a size, and even without a type. Its FDE then
 * tells where it ends. Tables and reports both decide by this how far such a name reaches.
 */
#ifndef SW_OBJFILE_UNSIZED_H
#define SW_OBJFILE_UNSIZED_H

#include "util/range_index.h"

#include <stdbool.h>

struct sw_unsized_extent {
	uint64_t end;	  /* unless another symbol starts sooner */
	bool is_function; /* an FDE shows it to be one, so labels inside it name nothing */
};

/*
 * `fdes` has the ranges of the FDEs. `limit` is the end of the symbol's section, or its start if
 * the symbol table is not full: then the next function may have no symbol.
 */
struct sw_unsized_extent sw_unsized_extent(const struct sw_range_index *fdes, uint64_t start,
					   bool has_function_type, uint64_t limit);

#endif
