/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A linker that discards a section of code may keep its FDEs. Most linkers point them all at
 * address 0, which is not code. gold gives each its offset in that section, so in a long section
 * the later ones land on live code. Those follow on from one at 0, and match no function's symbol.
 */
#ifndef SW_TRANSLATOR_DISCARDED_H
#define SW_TRANSLATOR_DISCARDED_H

#include "translator/object.h"
#include "util/intern.h"

/* Start with only `object` set. */
struct sw_discard_filter {
	const struct sw_object *object;
	sw_addr dead_end; /* of the last FDE, if that was discarded; else 0 */
	bool has_functions;
	struct sw_interner functions; /* their starts and sizes */
};

void sw_discard_filter_deinit(struct sw_discard_filter *filter);

/* Ask about the FDEs of a section in their order there. */
bool sw_is_discarded_fde(struct sw_discard_filter *filter, sw_addr start, sw_u64 size);

#endif
