/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object has many rows but few distinct unwind rules. So each rule is stored once, in an
 * interner, and rows hold its number.
 */
#ifndef SW_TRANSLATOR_INTERN_RULE_H
#define SW_TRANSLATOR_INTERN_RULE_H

#include "runtime/unwind/rule.h"
#include "util/intern.h"

#include <string.h>

/* The key leaves out the unused saves, and has zeroes for the padding in front of the CFA. */
SW_INLINE sw_u32 sw_intern_rule(struct sw_interner *rules, const struct sw_rule *rule)
{
	const size_t padding = offsetof(struct sw_rule, save_count) + sizeof(rule->save_count);
	size_t size = offsetof(struct sw_rule, saves) + rule->save_count * sizeof(*rule->saves);
	unsigned char key[sizeof(*rule)];

	memcpy(key, rule, size);
	memset(key + padding, 0, offsetof(struct sw_rule, cfa) - padding);
	return sw_intern(rules, key, size);
}

SW_INLINE void sw_interned_rule(const struct sw_interner *rules, sw_u32 number,
				struct sw_rule *rule)
{
	memcpy(rule, sw_interned(rules, number), rules->items[number].size);
}

#endif
