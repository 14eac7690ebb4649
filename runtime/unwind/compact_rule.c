/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "compact_rule.h"

/* A number of bytes as a number of words, or -1 unless that is whole and fits in `bits`. */
static sw_s64 sw_count_words(const struct sw_cpu *cpu, sw_s64 bytes, unsigned bits)
{
	const sw_s64 words = bytes >> __builtin_ctz(cpu->word_size);

	return bytes < 0 || words * cpu->word_size != bytes || words >> bits ? -1 : words;
}

static sw_compact_rule sw_compact_special(const struct sw_cpu *cpu, enum sw_special_frame kind,
					  sw_s64 offset)
{
	const sw_s64 words =
		sw_count_words(cpu, offset, SW_COMPACT_HEIGHT_BITS - SW_SPECIAL_FRAME_BITS);

	return words < 0 ? 0 : sw_special_rule(kind, (sw_u64)words);
}

/* Bits 19 to 26 of an ordinary frame's rule, or -1. */
static sw_s64 sw_compact_saves(const struct sw_cpu *cpu, unsigned fp, const struct sw_rule *rule)
{
	const struct sw_location *saved = sw_rule_save(rule, fp);
	const struct sw_compact_layout layout = sw_compact_layout(cpu->word_size, sw_has_link(cpu));
	const sw_s64 slot = rule->return_address.offset, from_base = rule->cfa.offset + slot;
	sw_s64 return_words = sw_count_words(cpu, -slot - cpu->word_size, layout.return_bits);
	sw_s64 fp_words = 0, low = 0;

	if (slot > -cpu->word_size || (from_base < 0 && rule->cfa.base == cpu->sp))
		return -1;
	/* On aarch64, gcc saves the pair below the locals. */
	if (return_words < 0 && layout.has_link && layout.word_size == 8) {
		return_words = sw_count_words(cpu, from_base, layout.return_bits);
		low = SW_COMPACT_SAVED_LOW;
	}
	if (saved && saved->kind == SW_LOCATION_AT_CFA)
		fp_words = sw_count_words(cpu, slot - saved->offset, layout.fp_bits);
	/* The step checks a junk fp against the stack only where it restores fp. */
	if (return_words < 0 || ((saved || rule->cfa.base == fp) && fp_words <= 0))
		return -1;
	return (fp_words | return_words << layout.fp_bits) << SW_COMPACT_SAVES_SHIFT | low;
}

static sw_compact_rule sw_compact_ordinary(const struct sw_cpu *cpu, unsigned fp,
					   const struct sw_rule *rule)
{
	const sw_s64 height = (sw_s64)rule->cfa.offset - cpu->word_size;
	const sw_s64 words = sw_count_words(cpu, height, SW_COMPACT_HEIGHT_BITS);
	const sw_s64 saves = sw_compact_saves(cpu, fp, rule);

	if (words < 0 || saves < 0 || (rule->cfa.base != cpu->sp && rule->cfa.base != fp))
		return 0;
	return SW_COMPACT_ORDINARY | (rule->cfa.base == fp ? SW_COMPACT_FROM_FP : 0) |
	       (sw_u64)saves |
	       (height >> SW_COMPACT_HEIGHT_BITS ? SW_COMPACT_RARE | (sw_u64)words
						 : (sw_u64)height);
}

/* gcc makes such frames for over-aligned locals, and on i386 for every main(). */
static sw_bool sw_is_realigned(const struct sw_cpu *cpu, unsigned fp, const struct sw_rule *rule)
{
	const struct sw_location *saved = sw_rule_save(rule, fp);

	return rule->cfa.kind == SW_CFA_LOAD && rule->cfa.base == fp && !rule->cfa.addend &&
	       rule->return_address.offset == -cpu->word_size && saved &&
	       saved->kind == SW_LOCATION_AT_REGISTER && saved->base == fp && !saved->offset;
}

SW_API sw_compact_rule sw_make_compact(const struct sw_cpu *cpu, unsigned fp,
				       const struct sw_rule *rule, enum sw_method method)
{
	const sw_bool has_simple_cfa = rule->cfa.kind == SW_CFA_REGISTER;
	sw_compact_rule compact;

	if (rule->kind == SW_RULE_END)
		return sw_special_rule(SW_SPECIAL_END, 0);
	if (rule->kind != SW_RULE_FRAME || (rule->flags & SW_RULE_CFA_BOUND) ||
	    rule->return_address.kind != SW_LOCATION_AT_CFA)
		return 0;
	if (rule->flags & SW_RULE_INTERRUPT)
		return has_simple_cfa && rule->cfa.base == cpu->sp
			       ? sw_compact_special(cpu, SW_SPECIAL_INTERRUPT,
						    (sw_s64)rule->cfa.offset +
							    rule->return_address.offset)
			       : 0;
	if (sw_rule_save(rule, cpu->sp))
		return 0;
	if (sw_is_realigned(cpu, fp, rule))
		return sw_compact_special(cpu, SW_SPECIAL_REALIGNED, -(sw_s64)rule->cfa.offset);
	compact = has_simple_cfa ? sw_compact_ordinary(cpu, fp, rule) : 0;
	if (!compact || method != SW_METHOD_ORC)
		return compact;
	return sw_has_link(cpu) ? 0 : compact | SW_COMPACT_FROM_ORC;
}
