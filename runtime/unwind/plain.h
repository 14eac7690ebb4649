/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Nearly every frame is plain: its CFA is sp or fp plus a constant, and the return address and
 * perhaps fp are stored just below. Such a rule fits in one word, which is what caches hold.
 */
#ifndef SW_PLAIN_H
#define SW_PLAIN_H

#include "cpu.h"

#define SW_MAX_PLAIN_SAVE 0x8000 /* below the CFA */

enum sw_plain_flag { SW_PLAIN_FROM_FP = 1, SW_PLAIN_FROM_ORC = 2, SW_PLAIN_FLAGS = 3 };

struct sw_plain_rule {
	sw_u32 cfa; /* the offset, with flags in its low bits; 0 if the rule is not plain */
	sw_s16 return_offset; /* from the CFA */
	sw_s16 fp_offset;     /* from the CFA; 0 if fp is unchanged */
};

SW_INLINE sw_bool sw_is_plain_save(const struct sw_location *location)
{
	return location->kind == SW_LOCATION_AT_CFA && location->offset < 0 &&
	       location->offset >= -SW_MAX_PLAIN_SAVE;
}

SW_INLINE struct sw_plain_rule sw_plain_rule(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	struct sw_plain_rule plain = { 0 };
	const struct sw_location *fp = sw_rule_save(rule, cpu->fp);

	if (rule->kind != SW_RULE_FRAME ||
	    (rule->flags & (SW_RULE_INTERRUPT | SW_RULE_CFA_BOUND)) ||
	    rule->cfa.kind != SW_CFA_REGISTER || rule->cfa.offset <= 0 ||
	    (rule->cfa.offset & SW_PLAIN_FLAGS) ||
	    (rule->cfa.base != cpu->sp && rule->cfa.base != cpu->fp) ||
	    !sw_is_plain_save(&rule->return_address) || (fp && !sw_is_plain_save(fp)) ||
	    sw_rule_save(rule, cpu->sp))
		return plain;
	plain.cfa = (sw_u32)rule->cfa.offset | (rule->cfa.base == cpu->fp ? SW_PLAIN_FROM_FP : 0U);
	plain.return_offset = (sw_s16)rule->return_address.offset;
	plain.fp_offset = (sw_s16)(fp ? fp->offset : 0);
	return plain;
}

SW_INLINE sw_addr sw_plain_cfa(struct sw_plain_rule plain, sw_addr sp, sw_addr fp)
{
	return (plain.cfa & SW_PLAIN_FROM_FP ? fp : sp) + (plain.cfa & ~(sw_u32)SW_PLAIN_FLAGS);
}

#define SW_RULE_CACHE_BITS 11
/* Flipped in the key of an exact pc, whose rule is not that of a return to the same address. */
#define SW_EXACT_KEY (1ULL << 63)

/*
 * Addresses that a walk has vetted, with their plain rules. One walk uses it at a time. Entries
 * come in pairs: a key is at its own place, or at the other if a rival has been used since.
 *
 * All zeroes is empty; its owner clears it when a key may come to mean other code.
 */
struct sw_rule_cache {
	struct sw_cached_rule {
		sw_u64 key;
		struct sw_plain_rule plain;
	} entries[1 << SW_RULE_CACHE_BITS];
	sw_u64 misses;
};

SW_INLINE struct sw_cached_rule *sw_rule_cache_entry(struct sw_rule_cache *cache, sw_u64 key)
{
	return &cache->entries[(key + (key >> SW_RULE_CACHE_BITS)) % (1 << SW_RULE_CACHE_BITS)];
}

#endif
