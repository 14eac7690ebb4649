/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Nearly every frame is compact: its CFA is sp or fp plus a constant, and the return address and
 * perhaps fp are stored just below. Such a rule fits in one word, which is what caches hold. So do
 * the two rules that whole stacks end with.
 */
#ifndef SW_UNWIND_COMPACT_RULE_H
#define SW_UNWIND_COMPACT_RULE_H

#include "cpu/cpu.h"

#define SW_COMPACT_GRAIN 4
#define SW_MAX_COMPACT_FRAME (0xffffULL * SW_COMPACT_GRAIN)

enum sw_compact_kind {
	SW_COMPACT_NONE,
	SW_COMPACT_END,
	SW_COMPACT_INTERRUPT, /* it tells only where the interrupted pc is */
	/* The steps. Where the CFA comes from sp, the saves are known to lie above that. */
	SW_COMPACT_KEEPS_FP,
	SW_COMPACT_SAVES_FP,
	SW_COMPACT_FROM_FP /* it saves fp too */
};

struct sw_compact_rule {
	sw_u16 height;	      /* of the CFA above its register, in grains */
	sw_s16 return_offset; /* from the CFA; one word below it, unless the CPU has a link */
	sw_s16 fp_offset;     /* from the CFA, and no higher; 0 if fp is unchanged */
	sw_u8 kind;
	sw_u8 method;
};

SW_INLINE sw_bool sw_compact_is_step(const struct sw_compact_rule *compact)
{
	return compact->kind >= SW_COMPACT_KEEPS_FP;
}

SW_INLINE sw_addr sw_compact_height(const struct sw_compact_rule *compact)
{
	return (sw_addr)compact->height * SW_COMPACT_GRAIN;
}

SW_INLINE sw_addr sw_compact_cfa(const struct sw_compact_rule *compact, sw_addr sp, sw_addr fp)
{
	return (compact->kind == SW_COMPACT_FROM_FP ? fp : sp) + sw_compact_height(compact);
}

SW_INLINE sw_bool sw_is_near_cfa(const struct sw_location *location)
{
	return location->kind == SW_LOCATION_AT_CFA && location->offset == (sw_s16)location->offset;
}

SW_INLINE sw_bool sw_is_compact_save(const struct sw_cpu *cpu, const struct sw_rule *rule,
				     const struct sw_location *location)
{
	return sw_is_near_cfa(location) && location->offset < 0 &&
	       (rule->cfa.base == cpu->fp || -location->offset <= rule->cfa.offset);
}

/* For a frame whose CFA is a register plus an offset that fits. */
SW_INLINE enum sw_compact_kind sw_compact_frame_kind(const struct sw_cpu *cpu,
						     const struct sw_rule *rule,
						     const struct sw_location *fp)
{
	if (rule->flags & SW_RULE_INTERRUPT)
		return rule->cfa.base == cpu->sp && sw_is_near_cfa(&rule->return_address)
			       ? SW_COMPACT_INTERRUPT
			       : SW_COMPACT_NONE;
	if (!sw_is_compact_save(cpu, rule, &rule->return_address) ||
	    (!sw_has_link(cpu) && rule->return_address.offset != -cpu->word_size) ||
	    (fp &&
	     (!sw_is_compact_save(cpu, rule, fp) || fp->offset > rule->return_address.offset)) ||
	    sw_rule_save(rule, cpu->sp))
		return SW_COMPACT_NONE;
	if (rule->cfa.base == cpu->sp)
		return fp ? SW_COMPACT_SAVES_FP : SW_COMPACT_KEEPS_FP;
	return rule->cfa.base == cpu->fp && fp ? SW_COMPACT_FROM_FP : SW_COMPACT_NONE;
}

/* It leaves the method 0. */
SW_INLINE struct sw_compact_rule sw_compact_rule(const struct sw_cpu *cpu,
						 const struct sw_rule *rule)
{
	const struct sw_location *fp = sw_rule_save(rule, cpu->fp);

	if (rule->kind == SW_RULE_END)
		return (struct sw_compact_rule){ .kind = SW_COMPACT_END };
	if (rule->kind != SW_RULE_FRAME || (rule->flags & SW_RULE_CFA_BOUND) ||
	    rule->cfa.kind != SW_CFA_REGISTER || (sw_u32)rule->cfa.offset > SW_MAX_COMPACT_FRAME ||
	    rule->cfa.offset % SW_COMPACT_GRAIN)
		return (struct sw_compact_rule){ .kind = SW_COMPACT_NONE };
	return (struct sw_compact_rule){ .height = (sw_u16)(rule->cfa.offset / SW_COMPACT_GRAIN),
					 .return_offset = (sw_s16)rule->return_address.offset,
					 .fp_offset = (sw_s16)(fp ? fp->offset : 0),
					 .kind = (sw_u8)sw_compact_frame_kind(cpu, rule, fp) };
}

#endif
