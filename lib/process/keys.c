/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/keys.h"

#define KEY_PERIOD ((sw_u64)sizeof(struct sw_rule_cache))

bool sw_new_keys(struct sw_range code, struct sw_keys *keys)
{
	static sw_aligned_u64 used;
	sw_u64 size = (code.start % KEY_PERIOD + code.size + KEY_PERIOD) & -KEY_PERIOD, first;

	if (__atomic_load_n(&used, __ATOMIC_RELAXED) >= SW_UNLOADABLE_KEY_LIMIT ||
	    size >= SW_UNLOADABLE_KEY_LIMIT)
		return false;
	/* The lowest keys would match an empty entry. */
	first = KEY_PERIOD + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
	keys->range = (struct sw_range){ code.start + 1, code.size };
	keys->bias = first - (code.start & -KEY_PERIOD);
	return first + size <= SW_UNLOADABLE_KEY_LIMIT;
}
