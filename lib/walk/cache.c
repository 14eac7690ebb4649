/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/cache.h"

#define PLACES 4ULL
#define PLACE_MASK ((PLACES - 1) << SW_ENTRY_PLACE_SHIFT)
#define TAG_MASK (~SW_KEY_INDEX << SW_ENTRY_KEY_SHIFT | SW_ENTRY_EXACT_PC)
#define RULE_MASK (~(TAG_MASK | PLACE_MASK))
#define KEY_PERIOD (SW_CACHE_SIZE * SW_KEY_GRAIN)
/* One hit in this many moves an entry to its first place: seldom, as other CPUs lose the line. */
#define PROMOTION_PERIOD 61

_Alignas(64) sw_entry sw_cache[SW_CACHE_SIZE];

static __thread unsigned later_hits __attribute__((__tls_model__("initial-exec")));

bool sw_cache_new_keys(struct sw_range code, struct sw_keys *keys)
{
	static sw_aligned_u64 used;
	sw_u64 size = (code.start % KEY_PERIOD + code.size + KEY_PERIOD) & -KEY_PERIOD, first;

	if (__atomic_load_n(&used, __ATOMIC_RELAXED) >= SW_KEY_LIMIT || size >= SW_KEY_LIMIT)
		return false;
	/* The lowest keys would match an empty entry. */
	first = KEY_PERIOD + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
	keys->range = (struct sw_range){ code.start + 1, code.size };
	keys->bias = first - (code.start & -KEY_PERIOD);
	return first + size <= SW_KEY_LIMIT;
}

/* The distance between a key's places. It depends on the tag alone, which every entry holds. */
static sw_u64 stride(sw_entry entry)
{
	return ((entry & TAG_MASK) >> SW_ENTRY_KEY_SHIFT) * SW_GOLDEN_RATIO >>
		       (64 - SW_CACHE_BITS) |
	       1;
}

static sw_entry *slot(sw_u64 first_index, sw_entry entry, sw_u64 place)
{
	return &sw_cache[(first_index + place * stride(entry)) % SW_CACHE_SIZE];
}

static sw_entry tag(sw_u64 key)
{
	return (key & ~SW_KEY_INDEX) << SW_ENTRY_KEY_SHIFT |
	       (key & SW_KEY_EXACT_PC ? SW_ENTRY_EXACT_PC : 0);
}

static bool holds(sw_entry found, sw_entry wanted, sw_u64 place)
{
	return (found & ~RULE_MASK) == ((wanted & TAG_MASK) | place << SW_ENTRY_PLACE_SHIFT);
}

sw_entry sw_cache_find(sw_u64 key)
{
	const bool is_exact = key & SW_KEY_EXACT_PC;

	for (sw_u64 place = is_exact ? 1ULL : 0ULL; place < PLACES; place++) {
		sw_entry entry = __atomic_load_n(slot(key / SW_KEY_GRAIN, tag(key), place),
						 __ATOMIC_RELAXED);

		if (!entry) /* places fill in order, and none is ever emptied */
			break;
		if (!holds(entry, tag(key), place))
			continue;
		if (place && !is_exact && ++later_hits % PROMOTION_PERIOD == 0)
			sw_cache_add(key, entry & RULE_MASK);
		return entry;
	}
	return 0;
}

static void add_in_later_place(sw_u64 first_index, sw_entry entry)
{
	static unsigned turn;
	sw_u64 place;

	for (place = 1; place < PLACES; place++) {
		sw_entry found = __atomic_load_n(slot(first_index, entry, place), __ATOMIC_RELAXED);

		if (!found)
			break;
		if (holds(found, entry, place))
			return;
	}
	if (place == PLACES)
		place = 1 + __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED) % (PLACES - 1);
	__atomic_store_n(slot(first_index, entry, place), entry | place << SW_ENTRY_PLACE_SHIFT,
			 __ATOMIC_RELAXED);
}

/*
 * A new return address takes its first place, so that dead code does not keep live code out of it.
 * Interrupted addresses are many and seldom recur, so they never do.
 */
void sw_cache_add(sw_u64 key, sw_entry rule)
{
	sw_u64 index = key / SW_KEY_GRAIN;
	sw_entry entry = tag(key) | rule;

	if (!(key & SW_KEY_EXACT_PC)) {
		/* A race only loses an entry, and gcc 12 miscompiles an exchange here on i386. */
		const sw_entry displaced = __atomic_load_n(slot(index, entry, 0), __ATOMIC_RELAXED);

		__atomic_store_n(slot(index, entry, 0), entry, __ATOMIC_RELAXED);
		entry = displaced;
		if (!entry || holds(entry, tag(key), 0))
			return;
		index -= ((entry & PLACE_MASK) >> SW_ENTRY_PLACE_SHIFT) * stride(entry);
	}
	add_in_later_place(index, entry & ~PLACE_MASK);
}
