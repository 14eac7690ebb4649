/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "rule_cache.h"

static void sw_add_to_later_slot(struct sw_rule_cache *cache, sw_size first, sw_compact_rule entry)
{
	static unsigned turn;
	const sw_u64 tag = entry & SW_ENTRY_TAG;
	const sw_size stride = sw_tag_stride(tag);
	sw_size way;

	for (way = 1; way < SW_CACHE_WAYS; way++) {
		const sw_compact_rule found =
			sw_load_entry(&cache->entries[(first + way * stride) % SW_CACHE_SIZE]);

		if (!found)
			break;
		if (sw_entry_holds(found, tag, way))
			return;
	}
	if (way == SW_CACHE_WAYS)
		way = 1 + __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED) %
				  (unsigned)(SW_CACHE_WAYS - 1);
	sw_store_entry(&cache->entries[(first + way * stride) % SW_CACHE_SIZE],
		       (entry & ~SW_ENTRY_WAY) | (sw_u64)way << SW_ENTRY_WAY_SHIFT);
}

/* A new return address takes its first slot, so that dead code does not keep live code out. */
SW_API void sw_cache_add(struct sw_rule_cache *cache, sw_u64 key, sw_compact_rule rule)
{
	const sw_size first = (sw_size)(key / sizeof(sw_u64) % SW_CACHE_SIZE);
	const sw_compact_rule entry = sw_key_tag(key) | (rule & ~(SW_ENTRY_TAG | SW_ENTRY_WAY));
	sw_compact_rule displaced;
	sw_size way;

	if (key & SW_KEY_EXACT_PC) {
		sw_add_to_later_slot(cache, first, entry);
		return;
	}
	/* A race only loses an entry, and gcc 12 miscompiles an atomic exchange here on i386. */
	displaced = sw_load_entry(&cache->entries[first]);
	sw_store_entry(&cache->entries[first], entry);
	way = (sw_size)((displaced & SW_ENTRY_WAY) >> SW_ENTRY_WAY_SHIFT);
	if (displaced && !sw_entry_holds(displaced, sw_key_tag(key), 0))
		sw_add_to_later_slot(cache, first - way * sw_tag_stride(displaced & SW_ENTRY_TAG),
				     displaced);
}
