/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Addresses that a walk has vetted, with their compact rules. One walk uses a cache at a time. */
#ifndef SW_RULE_CACHE_H
#define SW_RULE_CACHE_H

#include "compact_rule.h"

#define SW_RULE_CACHE_BITS 11
/* Flipped in the key of an exact pc, whose rule is not that of a return to the same address. */
#define SW_EXACT_KEY (1ULL << 63)

/*
 * Entries come in pairs: a key is at its own place, or at the other if a rival came later.
 *
 * All zeroes is empty; its owner clears it when a key may come to mean other code.
 */
struct sw_rule_cache {
	struct sw_cached_rule {
		struct sw_compact_rule compact;
		sw_u64 key;
	} entries[1 << SW_RULE_CACHE_BITS];
	sw_u64 additions;
};

/* In bytes, which spares the hot loop a shift. */
SW_INLINE sw_size sw_rule_cache_place(sw_u64 key)
{
	return ((sw_u32)key * 0x9e3779b1U >> (32 - SW_RULE_CACHE_BITS)) *
	       sizeof(struct sw_cached_rule);
}

SW_INLINE sw_size sw_rule_cache_other_place(sw_size place)
{
	return place ^ sizeof(struct sw_cached_rule);
}

SW_INLINE struct sw_cached_rule *sw_rule_cache_at(struct sw_rule_cache *cache, sw_size place)
{
	return (void *)((char *)cache->entries + place);
}

/* False if the key is not there; *rule is then another key's. */
SW_INLINE sw_bool sw_rule_cache_find(struct sw_rule_cache *cache, sw_u64 key,
				     const struct sw_compact_rule **rule)
{
	const struct sw_cached_rule *entry = sw_rule_cache_at(cache, sw_rule_cache_place(key));

	*rule = &entry->compact;
	if (SW_LIKELY(entry->key == key))
		return 1;
	entry = sw_rule_cache_at(cache, sw_rule_cache_other_place(
						(sw_size)((char *)entry - (char *)cache->entries)));
	*rule = &entry->compact;
	return entry->key == key;
}

SW_INLINE void sw_rule_cache_add(struct sw_rule_cache *cache, sw_u64 key,
				 struct sw_compact_rule compact)
{
	const sw_size place = sw_rule_cache_place(key);
	struct sw_cached_rule *own = sw_rule_cache_at(cache, place);

	if (own->key)
		*sw_rule_cache_at(cache, sw_rule_cache_other_place(place)) = *own;
	*own = (struct sw_cached_rule){ compact, key };
	cache->additions++;
}

#endif
