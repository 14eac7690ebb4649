/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/entry.h"

#define WORD ((sw_s64)SW_WORD_SIZE)

/* Is it a whole number of words, that has no more bits than this? */
static bool fits(sw_s64 bytes, unsigned bits)
{
	return bytes >= 0 && bytes % WORD == 0 && bytes / WORD >> bits == 0;
}

static sw_entry words(sw_s64 bytes, unsigned shift)
{
	return (sw_u64)bytes / SW_WORD_SIZE << shift;
}

static sw_entry special_entry(enum sw_special special, sw_s64 operand)
{
	if (!fits(operand, SW_ENTRY_KEY_SHIFT - SW_SPECIAL_BITS))
		return 0;
	return SW_ENTRY_SPECIAL | special | words(operand, SW_SPECIAL_BITS);
}

static sw_entry compact_entry(const struct sw_rule *rule, const struct sw_location *fp)
{
	const sw_s64 height = rule->cfa.offset - WORD, slot = rule->return_address.offset;
	const sw_s64 from_top = -slot - WORD, from_base = rule->cfa.offset + slot;
	sw_entry entry = SW_ENTRY_COMPACT | (rule->cfa.base == SW_NATIVE_FP ? SW_ENTRY_FROM_FP : 0);

	if (!fits(height, SW_ENTRY_KEY_SHIFT) || from_top < 0 || from_base < 0)
		return 0;
	entry |= height > 0xffff ? SW_ENTRY_SPECIAL | words(height, 0) : (sw_u64)height;
	if (fits(from_top, SW_SAVES_RETURN_BITS))
		entry |= words(from_top, SW_ENTRY_RETURN_SHIFT);
	else if (SW_SAVES_MAY_BE_LOW && fits(from_base, SW_SAVES_RETURN_BITS))
		entry |= words(from_base, SW_ENTRY_RETURN_SHIFT) | SW_ENTRY_SAVES_LOW;
	else
		return 0;
	if (!fp)
		return entry;
	if (fp->kind != SW_LOCATION_AT_CFA || fp->offset == slot ||
	    !fits(slot - fp->offset, SW_SAVES_FP_BITS))
		return 0;
	return entry | words(slot - fp->offset, SW_ENTRY_FP_SHIFT);
}

/* As gcc makes for over-aligned locals, and on i386 for every main(). */
static bool is_realigned(const struct sw_rule *rule, const struct sw_location *fp)
{
	return rule->cfa.kind == SW_CFA_LOAD && rule->cfa.base == SW_NATIVE_FP &&
	       !rule->cfa.addend && rule->return_address.kind == SW_LOCATION_AT_CFA &&
	       rule->return_address.offset == -WORD && fp && fp->kind == SW_LOCATION_AT_REGISTER &&
	       fp->base == SW_NATIVE_FP && !fp->offset;
}

sw_entry sw_entry_for_frame(const struct sw_rule *rule)
{
	const struct sw_location *fp = sw_rule_save(rule, SW_NATIVE_FP);
	const unsigned harmless = SW_RULE_FP_ONLY | SW_RULE_SIGNED_RETURN | SW_RULE_AT_CALLS;

	if ((rule->flags & ~harmless) || sw_rule_save(rule, SW_NATIVE_SP))
		return 0;
	if (is_realigned(rule, fp))
		return special_entry(SW_SPECIAL_REALIGNED, -(sw_s64)rule->cfa.offset);
	if (rule->cfa.kind != SW_CFA_REGISTER ||
	    (rule->cfa.base != SW_NATIVE_SP && rule->cfa.base != SW_NATIVE_FP))
		return 0;
	return rule->return_address.kind == SW_LOCATION_AT_CFA ? compact_entry(rule, fp) : 0;
}

sw_entry sw_entry_for_sigreturn(const struct sw_rule *rule)
{
	return special_entry(SW_SPECIAL_SIGRETURN, (sw_s64)rule->cfa.offset +
							   rule->return_address.offset -
							   (sw_s64)SW_CONTEXT_PC);
}
