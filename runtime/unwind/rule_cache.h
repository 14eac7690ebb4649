/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The rule cache maps addresses that a walk has checked to their compact rules. An entry is one
 * word, key and rule together, so threads and signal handlers share a cache without a lock and
 * never see half an entry.
 *
 * A key is an address plus a bias. Code that may have been replaced gets a new bias from the
 * cache's owner, which puts its old entries out of reach; so nothing has to be invalidated.
 *
 * A key can be in one of four slots. Bits 3 to 16 of the key choose the first, so an entry need not
 * hold them. It has the rest of the key, shifted up by 16, and the compact rule fills the gaps. Bit
 * 30 is SW_KEY_EXACT_PC, and bits 31 and 32 say which of its four slots the entry is in.
 */
#ifndef SW_UNWIND_RULE_CACHE_H
#define SW_UNWIND_RULE_CACHE_H

#include "compact_rule.h"

#define SW_CACHE_BITS 14
#define SW_CACHE_SIZE (1U << SW_CACHE_BITS)
#define SW_CACHE_WAYS 4ULL

/* The bits of a key that choose its first slot. As they stand, they are its offset in bytes. */
#define SW_KEY_INDEX ((SW_CACHE_SIZE - 1ULL) * sizeof(sw_compact_rule))
/* Keys are below the limit. They have some bit outside the index, or an empty slot would match. */
#define SW_KEY_LIMIT (1ULL << 48)
/* Set in the key of an exact pc, whose rule is not that of a return to the same address. */
#define SW_KEY_EXACT_PC SW_KEY_LIMIT

#define SW_ENTRY_KEY_SHIFT 16
#define SW_ENTRY_EXACT_PC (1U << 30)
#define SW_ENTRY_WAY_SHIFT 31
#define SW_ENTRY_WAY ((SW_CACHE_WAYS - 1) << SW_ENTRY_WAY_SHIFT)
#define SW_ENTRY_TAG (~SW_KEY_INDEX << SW_ENTRY_KEY_SHIFT | SW_ENTRY_EXACT_PC)

/* Each CPU has its own cache in the kernel, where a 32-bit one may have no atomic 64-bit access. */
#ifdef __KERNEL__
#define sw_load_entry(slot) (*(slot))
#define sw_store_entry(slot, entry) (*(slot) = (entry))
#else
#define sw_load_entry(slot) __atomic_load_n(slot, __ATOMIC_RELAXED)
#define sw_store_entry(slot, entry) __atomic_store_n(slot, entry, __ATOMIC_RELAXED)
#endif

/* All zeroes is empty. */
struct sw_rule_cache {
	sw_compact_rule entries[SW_CACHE_SIZE];
};

/* A pc in the range has the key pc + bias. */
struct sw_keys {
	struct sw_range range;
	sw_u64 bias;
};

/* It may push out another entry. Only the rule's own bits of `rule` are used. */
SW_API void sw_cache_add(struct sw_rule_cache *cache, sw_u64 key, sw_compact_rule rule);

SW_INLINE sw_u64 sw_key(const struct sw_keys *keys, sw_addr pc, unsigned mark)
{
	return (pc + keys->bias) | (mark & SW_MARK_EXACT_PC ? SW_KEY_EXACT_PC : 0);
}

/* What an entry has of its key. */
SW_INLINE sw_u64 sw_key_tag(sw_u64 key)
{
	return (key & ~SW_KEY_INDEX) << SW_ENTRY_KEY_SHIFT |
	       (key & SW_KEY_EXACT_PC ? SW_ENTRY_EXACT_PC : 0);
}

/* The distance between a key's slots. It depends only on the tag, so an entry can be moved on. */
SW_INLINE sw_size sw_tag_stride(sw_u64 tag)
{
	return (sw_size)((tag >> SW_ENTRY_KEY_SHIFT) * SW_GOLDEN_RATIO >> (64 - SW_CACHE_BITS)) | 1;
}

SW_INLINE const sw_compact_rule *sw_cache_first_slot(const struct sw_rule_cache *cache, sw_u64 key)
{
	return (const sw_compact_rule *)((const char *)cache + (sw_size)(key & SW_KEY_INDEX));
}

/* The usual hit, in one comparison: is this first slot's entry a small frame's, for this key? */
SW_INLINE sw_bool sw_is_usual_entry(sw_compact_rule entry, sw_u64 key)
{
	const sw_u64 rule_bits = SW_COMPACT_SAVES | SW_COMPACT_FROM_FP | SW_COMPACT_ORDINARY;

	return (entry >> SW_ENTRY_KEY_SHIFT & ~(rule_bits >> SW_ENTRY_KEY_SHIFT)) ==
	       (key & ~SW_KEY_INDEX);
}

SW_INLINE sw_bool sw_entry_holds(sw_compact_rule entry, sw_u64 tag, sw_u64 way)
{
	return (entry & (SW_ENTRY_TAG | SW_ENTRY_WAY)) == (tag | way << SW_ENTRY_WAY_SHIFT);
}

/* The key's entry, or 0. */
SW_INLINE sw_compact_rule sw_cache_find(const struct sw_rule_cache *cache, sw_u64 key)
{
	const sw_u64 tag = sw_key_tag(key);

	/* Exact pcs are many and seldom recur, so they are kept out of the first slot. */
	for (sw_size way = !!(key & SW_KEY_EXACT_PC); way < SW_CACHE_WAYS; way++) {
		const sw_size index = (sw_size)(key / sizeof(sw_u64)) + way * sw_tag_stride(tag);
		const sw_compact_rule entry = sw_load_entry(&cache->entries[index % SW_CACHE_SIZE]);

		/* A key's slots fill in order, and none is ever emptied. */
		if (sw_entry_holds(entry, tag, way) || !entry)
			return entry;
	}
	return 0;
}

#endif
