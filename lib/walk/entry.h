/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A rule, small enough to share one word with its key in the cache. An entry is its key, shifted up
 * by 16. The bits that chose its place are implied, which leaves:
 *   bits  0-15  the frame's last word is this many bytes above its base; or an enum sw_special
 *        19-26  where it saves registers, in fields as wide as the CPU's SW_SAVES_* say:
 *               - the caller's fp is this many words below the return address; 0 if unchanged
 *               - the return address is this many words below the last word,
 *               - or with this bit above the base
 *           27  the base is fp, not sp
 *           28  the rule is compact
 *           29  the rule is special; if compact too, its frame is large and bits 0-15 count words
 *           30  SW_KEY_EXACT_PC
 *        31-32  which of the key's four places this is
 * So the usual case, a compact rule in its first place, takes one comparison. 0 is no entry.
 */
#ifndef SW_LIB_WALK_ENTRY_H
#define SW_LIB_WALK_ENTRY_H

#include "lib/cpu/native.h"

#include <stdbool.h>

typedef sw_aligned_u64 sw_entry;

#define SW_ENTRY_KEY_SHIFT 16
#define SW_ENTRY_FP_SHIFT 19
#define SW_ENTRY_RETURN_SHIFT (SW_ENTRY_FP_SHIFT + SW_SAVES_FP_BITS)
#define SW_ENTRY_SAVES (0xffU << SW_ENTRY_FP_SHIFT)
#define SW_ENTRY_SAVES_FP (((1U << SW_SAVES_FP_BITS) - 1) << SW_ENTRY_FP_SHIFT)
#define SW_ENTRY_SAVES_RETURN (((1U << SW_SAVES_RETURN_BITS) - 1) << SW_ENTRY_RETURN_SHIFT)
#define SW_ENTRY_SAVES_LOW (SW_SAVES_MAY_BE_LOW ? 1U << 26 : 0)
#define SW_ENTRY_FROM_FP (1U << 27)
#define SW_ENTRY_COMPACT (1U << 28)
#define SW_ENTRY_SPECIAL (1U << 29)
#define SW_ENTRY_KIND (SW_ENTRY_COMPACT | SW_ENTRY_SPECIAL)
#define SW_ENTRY_EXACT_PC (1U << 30)
#define SW_ENTRY_PLACE_SHIFT 31
#define SW_ENTRY_COMPACT_BITS (SW_ENTRY_SAVES | SW_ENTRY_FROM_FP | SW_ENTRY_COMPACT)

/* Some have an operand, a count of words in the bits above them. */
#define SW_SPECIAL_BITS 3
enum sw_special {
	SW_SPECIAL_END,
	SW_SPECIAL_NO_DATA,
	/* These two addresses are planted on the stack, by makecontext and by the kernel. */
	SW_SPECIAL_COROUTINE_END,
	SW_SPECIAL_SIGRETURN, /* an mcontext_t is that far above sp */
	SW_SPECIAL_REALIGNED /* the CFA is stored that far below fp, which points to the caller's */
};

/* These give an entry that has no key yet, or 0 if the rule does not fit. */
sw_entry sw_entry_for_frame(const struct sw_rule *rule);
sw_entry sw_entry_for_sigreturn(const struct sw_rule *rule);

SW_INLINE bool sw_entry_is(sw_entry entry, enum sw_special special)
{
	return (entry & (SW_ENTRY_KIND | ((1U << SW_SPECIAL_BITS) - 1))) ==
	       (SW_ENTRY_SPECIAL | special);
}

/* In bytes. */
SW_INLINE sw_u64 sw_entry_operand(sw_entry entry)
{
	return ((sw_u64)(sw_u16)entry >> SW_SPECIAL_BITS) * SW_WORD_SIZE;
}

SW_INLINE bool sw_entry_is_small_compact(sw_entry entry)
{
	return (entry & SW_ENTRY_KIND) == SW_ENTRY_COMPACT;
}

/* The rest are for compact rules. */

SW_INLINE sw_addr sw_entry_base(sw_entry entry, sw_addr sp, sw_addr fp)
{
	return sw_select(entry, SW_ENTRY_FROM_FP, fp, sp);
}

/* From the base to the last word. */
SW_INLINE sw_u64 sw_entry_height(sw_entry entry)
{
	return (sw_u16)entry * (entry & SW_ENTRY_SPECIAL ? SW_WORD_SIZE : 1);
}

/* From the base to the return address. */
SW_INLINE sw_u64 sw_entry_return_offset(sw_entry entry, sw_u64 height)
{
	sw_u64 distance = ((entry & SW_ENTRY_SAVES_RETURN) >> SW_ENTRY_RETURN_SHIFT) * SW_WORD_SIZE;

	return entry & SW_ENTRY_SAVES_LOW ? distance : height - distance;
}

/* The return slot itself, if fp is unchanged. */
SW_INLINE sw_addr sw_entry_fp_slot(sw_entry entry, sw_addr return_slot)
{
	return return_slot - ((entry & SW_ENTRY_SAVES_FP) >> SW_ENTRY_FP_SHIFT) * SW_WORD_SIZE;
}

#endif
