/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The process's cache of rules, for addresses that a walk has vetted. An entry is one word, key and
 * rule together, so that it needs no lock and cannot be seen half written.
 *
 * Nothing is ever invalidated. A key is an address plus a bias, and code that can go away gets a
 * new bias whenever it may have changed: its old entries are then out of reach.
 */
#ifndef SW_LIB_WALK_CACHE_H
#define SW_LIB_WALK_CACHE_H

#include "lib/walk/entry.h"

#define SW_CACHE_BITS 14
#define SW_CACHE_SIZE (1ULL << SW_CACHE_BITS)

/* The bits of a key that choose its first place. As they stand, they are its offset in bytes. */
#define SW_KEY_GRAIN sizeof(sw_entry)
#define SW_KEY_INDEX ((SW_CACHE_SIZE - 1) * SW_KEY_GRAIN)

/*
 * Code that stays has a bit in its keys that the rest lack: the one above all addresses, or if they
 * leave no room one that alignment keeps clear. Other keys are below the limit.
 */
#define SW_KEY_LIMIT (1ULL << 47)
#define SW_NEVER_UNLOADED_BIAS (SW_ADDRESS_BITS > 47 ? 1 : SW_KEY_LIMIT)
/* In a key: the address is where execution stands, not a return address. */
#define SW_KEY_EXACT_PC (1ULL << 48)

/* Return addresses, or other addresses plus 1, that have their keys from one bias. */
struct sw_keys {
	struct sw_range range;
	sw_u64 bias;
};

extern sw_entry sw_cache[SW_CACHE_SIZE] __attribute__((__visibility__("hidden")));

/* A bias for this code that no other has had. False if they have run out. */
bool sw_cache_new_keys(struct sw_range code, struct sw_keys *keys);

sw_entry sw_cache_find(sw_u64 key);
void sw_cache_add(sw_u64 key, sw_entry rule);

/* A junk address must not pass for another one's key. */
SW_INLINE bool sw_is_aligned_code(sw_addr pc)
{
	return pc % SW_CODE_GRAIN == 0;
}

SW_INLINE bool sw_keys_cover(const struct sw_keys *keys, sw_addr site)
{
	return site + 1 - keys->range.start < keys->range.size;
}

SW_INLINE sw_u64 sw_key(const struct sw_keys *keys, sw_addr pc, unsigned mark)
{
	return (pc + keys->bias) | (mark & SW_MARK_EXACT_PC ? SW_KEY_EXACT_PC : 0);
}

/* Takes SW_KEY_INDEX of a key or, since a bias leaves those bits alone, of its address. */
SW_INLINE const sw_entry *sw_cache_first_place(sw_u64 index)
{
	return (const sw_entry *)((const char *)sw_cache + (size_t)index);
}

/* Is it a compact rule for this return address, read from its first place? */
SW_INLINE bool sw_entry_is_compact_first(sw_entry entry, sw_u64 key)
{
	return (entry >> SW_ENTRY_KEY_SHIFT &
		~(sw_u64)(SW_ENTRY_COMPACT_BITS >> SW_ENTRY_KEY_SHIFT)) == (key & ~SW_KEY_INDEX);
}

SW_INLINE bool sw_entry_is_never_unloaded(sw_entry entry)
{
	return entry >> SW_ENTRY_KEY_SHIFT & SW_NEVER_UNLOADED_BIAS;
}

/* The bias of the key that an entry for this address has. */
SW_INLINE sw_u64 sw_entry_bias(sw_entry entry, sw_addr pc)
{
	return (entry >> SW_ENTRY_KEY_SHIFT & ~SW_KEY_INDEX) - (pc & ~SW_KEY_INDEX);
}

#endif
