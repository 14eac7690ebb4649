/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/discarded.h"

#define MAX_PADDING 64 /* between two functions of a section */

void sw_discard_filter_deinit(struct sw_discard_filter *filter)
{
	sw_interner_deinit(&filter->functions);
}

static bool is_function(struct sw_discard_filter *filter, sw_addr start, sw_u64 size)
{
	uint32_t number;

	if (!filter->has_functions) {
		struct sw_elf_symbols symbols = sw_object_symbols(filter->object);
		struct sw_elf_symbol symbol;

		for (size_t i = 0; sw_elf_symbol(&symbols, i, &symbol); i++)
			sw_intern(&filter->functions,
				  (sw_u64[]){ symbol.address, symbol.entry.st_size },
				  2 * sizeof(sw_u64));
		filter->has_functions = true;
	}
	return sw_interner_find(&filter->functions, (sw_u64[]){ start, size }, 2 * sizeof(sw_u64),
				&number);
}

bool sw_is_discarded_fde(struct sw_discard_filter *filter, sw_addr start, sw_u64 size)
{
	bool follows_dead = filter->dead_end && start - filter->dead_end < MAX_PADDING;
	bool is_discarded = !sw_object_code_end(filter->object, start) ||
			    (follows_dead && !is_function(filter, start, size));

	filter->dead_end = is_discarded && (!start || follows_dead) ? start + size : 0;
	return is_discarded;
}
