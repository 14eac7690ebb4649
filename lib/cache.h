/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The process's cache of rules, for addresses that a walk has vetted. An entry is one word, key and
 * rule together, so that it needs no lock and cannot be seen half written.
 *
 * Nothing is ever invalidated. A key is an address plus a bias, and code that can go away gets a
 * new bias whenever it may have changed: its old entries are then out of reach.
 */
#ifndef SW_LIB_CACHE_H
#define SW_LIB_CACHE_H

#include "lib/native.h"

#include <stdbool.h>

#define SW_CACHE_BITS 14
#define SW_CACHE_SIZE (1ULL << SW_CACHE_BITS)

/* The bits of a key that choose its first place. As they stand, they are its offset in bytes. */
#define SW_KEY_GRAIN sizeof(sw_entry)
#define SW_KEY_INDEX ((SW_CACHE_SIZE - 1) * SW_KEY_GRAIN)

/* Code that stays has the keys from here up; the rest share those below. */
#define SW_LASTING_BIAS (1ULL << 47)
/* In a key: the address is where execution stands, not a return address. */
#define SW_KEY_EXACT_PC (1ULL << 48)

/*
 * An entry is its key, shifted up by 16. The bits that chose its place are implied, which leaves:
 *   bits  0-15  the return address is this many bytes above sp or fp; or an enum sw_special
 *        19-26  the caller's fp is this many words below it; 0 if fp is unchanged
 *           27  the base is fp
 *           28  the rule is plain
 *           29  the rule is special; if plain too, its frame is large and bits 0-15 count words
 *           30  SW_KEY_EXACT_PC
 *        31-32  which of the key's four places this is
 * So the usual case, a plain rule in its first place, takes one comparison. 0 is no entry.
 */
typedef sw_u64 sw_entry;

#define SW_ENTRY_KEY_SHIFT 16
#define SW_ENTRY_FP_SHIFT 19
#define SW_ENTRY_SAVES_FP (0xffU << SW_ENTRY_FP_SHIFT)
#define SW_ENTRY_FROM_FP (1U << 27)
#define SW_ENTRY_PLAIN (1U << 28)
#define SW_ENTRY_SPECIAL (1U << 29)
#define SW_ENTRY_KIND (SW_ENTRY_PLAIN | SW_ENTRY_SPECIAL)
#define SW_ENTRY_EXACT_PC (1U << 30)
#define SW_ENTRY_PLACE_SHIFT 31
#define SW_ENTRY_PLAIN_BITS (SW_ENTRY_SAVES_FP | SW_ENTRY_FROM_FP | SW_ENTRY_PLAIN)

enum sw_special {
	SW_SPECIAL_END,
	SW_SPECIAL_NO_DATA,
	/* These two addresses are planted on the stack, by makecontext and by the kernel. */
	SW_SPECIAL_COROUTINE_END,
	SW_SPECIAL_SIGRETURN
};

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

/* The entry, yet without a key, for a plain rule; 0 if it does not fit. */
sw_entry sw_entry_for(struct sw_plain_rule plain);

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
	return (const sw_entry *)((const char *)sw_cache + index);
}

/* Is it a plain rule for this return address, read from its first place? */
SW_INLINE bool sw_entry_is_plain_first(sw_entry entry, sw_u64 key)
{
	return (entry >> SW_ENTRY_KEY_SHIFT &
		~(sw_u64)(SW_ENTRY_PLAIN_BITS >> SW_ENTRY_KEY_SHIFT)) == (key & ~SW_KEY_INDEX);
}

SW_INLINE bool sw_entry_is_lasting(sw_entry entry)
{
	return entry >> SW_ENTRY_KEY_SHIFT >= SW_LASTING_BIAS;
}

SW_INLINE bool sw_entry_is(sw_entry entry, enum sw_special special)
{
	return (entry & (SW_ENTRY_KIND | 0xffff)) == (SW_ENTRY_SPECIAL | special);
}

SW_INLINE bool sw_entry_is_small_plain(sw_entry entry)
{
	return (entry & SW_ENTRY_KIND) == SW_ENTRY_PLAIN;
}

SW_INLINE sw_addr sw_entry_base(sw_entry entry, sw_addr sp, sw_addr fp)
{
	return sw_select(entry, SW_ENTRY_FROM_FP, fp, sp);
}

SW_INLINE sw_addr sw_entry_return_slot(sw_entry entry, sw_addr base)
{
	return base + (sw_u16)entry * (entry & SW_ENTRY_SPECIAL ? SW_WORD_SIZE : 1);
}

/* The return slot itself, if fp is unchanged. */
SW_INLINE sw_addr sw_entry_fp_slot(sw_entry entry, sw_addr return_slot)
{
	return return_slot - (sw_u8)(entry >> SW_ENTRY_FP_SHIFT) * SW_WORD_SIZE;
}

#endif
