/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The process's keys in the rule cache. All code that is never unloaded shares one bias. Any other
 * code gets a bias of its own, which is never given out again. A bias leaves the bits of
 * SW_KEY_INDEX alone, so the hot loop can fetch an entry before it knows whose code a pc is.
 *
 * The range of a struct sw_keys here is that of return addresses: the code's own, plus 1.
 */
#ifndef SW_LIB_PROCESS_KEYS_H
#define SW_LIB_PROCESS_KEYS_H

#include "lib/cpu/native.h"

#include <stdbool.h>

#define SW_UNLOADABLE_KEY_LIMIT (SW_KEY_LIMIT / 2)
/* A bit that no other key has: one above all addresses, or else one that alignment keeps clear. */
#define SW_NEVER_UNLOADED_BIAS (SW_ADDRESS_BITS > 47 ? 1 : SW_UNLOADABLE_KEY_LIMIT)
#define SW_NEVER_UNLOADED_KEYS \
	((struct sw_keys){ { 0, 1ULL << SW_ADDRESS_BITS }, SW_NEVER_UNLOADED_BIAS })

/* Gives code keys that no other has had. False if they have run out. Signal-safe. */
bool sw_new_keys(struct sw_range code, struct sw_keys *keys);

/* A misaligned junk address could pass for another one's key. */
SW_INLINE bool sw_is_aligned_code(sw_addr pc)
{
	return pc % SW_CODE_GRAIN == 0;
}

SW_INLINE bool sw_keys_cover(const struct sw_keys *keys, sw_addr site)
{
	return site + 1 - keys->range.start < keys->range.size;
}

SW_INLINE bool sw_entry_is_never_unloaded(sw_compact_rule entry)
{
	return entry >> SW_ENTRY_KEY_SHIFT & SW_NEVER_UNLOADED_BIAS;
}

/* The bias under which an entry for this address was added. */
SW_INLINE sw_u64 sw_entry_bias(sw_compact_rule entry, sw_addr pc)
{
	return (entry >> SW_ENTRY_KEY_SHIFT & ~SW_KEY_INDEX) - (pc & ~SW_KEY_INDEX);
}

#endif
