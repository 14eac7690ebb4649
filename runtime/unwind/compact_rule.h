/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A compact rule is a rule that has been reduced to what finds the caller's pc, sp and fp. Nearly
 * every frame has one: its CFA is sp or fp plus a constant, and the return address and perhaps fp
 * are saved in it. A compact rule is small enough to share one word with its key in the cache.
 *
 *   bits  0-15  how many bytes the frame's last word lies above its base register
 *        19-26  where registers are saved; struct sw_compact_layout has the details
 *           27  the base register is fp, not sp
 *           28  it is an ordinary frame
 *           29  it is rare. With bit 28, it is a large frame and bits 0-15 count words. Without,
 *               those bits hold an enum sw_special_frame and an offset from sp or fp.
 *
 * The other bits belong to the cache, and everything here ignores them. 0 is no rule.
 */
#ifndef SW_UNWIND_COMPACT_RULE_H
#define SW_UNWIND_COMPACT_RULE_H

#include "cpu/cpu.h"
#include "frame.h"

typedef sw_aligned_u64 sw_compact_rule;

#define SW_COMPACT_HEIGHT_BITS 16
#define SW_COMPACT_SAVES_SHIFT 19
#define SW_COMPACT_SAVES (0xffU << SW_COMPACT_SAVES_SHIFT)
/* On aarch64 this bit means that the return address is counted from the base, not from the top. */
#define SW_COMPACT_SAVED_LOW (1U << 26)
/* On x86 it means that the rule came from ORC. */
#define SW_COMPACT_FROM_ORC (1U << 26)
#define SW_COMPACT_FROM_FP (1U << 27)
#define SW_COMPACT_ORDINARY (1U << 28)
#define SW_COMPACT_RARE (1U << 29)
#define SW_COMPACT_KIND (SW_COMPACT_ORDINARY | SW_COMPACT_RARE)
#define SW_SPECIAL_FRAME_BITS 3

enum sw_special_frame {
	SW_SPECIAL_END,	      /* the outermost frame */
	SW_SPECIAL_NO_DATA,   /* there is no rule */
	SW_SPECIAL_COROUTINE, /* the outermost, at an address that makecontext pushed */
	SW_SPECIAL_INTERRUPT, /* the interrupted pc is saved at the offset above sp */
	SW_SPECIAL_SIGRETURN, /* the same in a signal frame, which has sp and fp beside it */
	SW_SPECIAL_REALIGNED  /* the CFA is saved at the offset below fp, the caller's fp at fp */
};

/*
 * From bit 19 up, a rule says how many words the caller's fp is below the return address (0 if fp
 * is unchanged), and then how many the return address is below the frame's last word.
 */
struct sw_compact_layout {
	unsigned word_size, fp_bits, return_bits;
	sw_bool has_link;
};

/* With constant arguments, all that depends on the layout is worked out by the compiler. */
SW_INLINE struct sw_compact_layout sw_compact_layout(unsigned word_size, sw_bool has_link)
{
	if (!has_link) /* a call pushes the return address */
		return (struct sw_compact_layout){ word_size, 7, 0, 0 };
	if (word_size == 8) /* the two are saved as a pair, anywhere in the frame */
		return (struct sw_compact_layout){ word_size, 1, 6, 1 };
	/* They are saved in one push, but a variadic function pushes its arguments first. */
	return (struct sw_compact_layout){ word_size, 5, 3, 1 };
}

/*
 * 0 if the rule does not fit. `fp` is the register that the steps will keep as their frame pointer:
 * ARM and Thumb code use different ones. `method` says where the rule came from.
 */
SW_API sw_compact_rule sw_make_compact(const struct sw_cpu *cpu, unsigned fp,
				       const struct sw_rule *rule, enum sw_method method);

/* The offset is in words. */
SW_INLINE sw_compact_rule sw_special_rule(enum sw_special_frame kind, sw_u64 offset)
{
	return SW_COMPACT_RARE | kind | offset << SW_SPECIAL_FRAME_BITS;
}

SW_INLINE sw_bool sw_compact_is(sw_compact_rule rule, enum sw_special_frame kind)
{
	return (rule & (SW_COMPACT_KIND | ((1U << SW_SPECIAL_FRAME_BITS) - 1))) ==
	       sw_special_rule(kind, 0);
}

/* In words. */
SW_INLINE sw_u64 sw_special_offset(sw_compact_rule rule)
{
	return (sw_u16)rule >> SW_SPECIAL_FRAME_BITS;
}

/* An ordinary frame of at most 64 KiB. Hot loops take no other. */
SW_INLINE sw_bool sw_compact_is_small(sw_compact_rule rule)
{
	return (rule & SW_COMPACT_KIND) == SW_COMPACT_ORDINARY;
}

/* The rest are for ordinary frames, and give bytes. */

/* From the base register to the frame's last word. */
SW_INLINE sw_addr sw_compact_height(sw_compact_rule rule, struct sw_compact_layout layout)
{
	return (sw_addr)(sw_u16)rule * (rule & SW_COMPACT_RARE ? layout.word_size : 1);
}

SW_INLINE sw_u32 sw_compact_fp_mask(struct sw_compact_layout layout)
{
	return ((1U << layout.fp_bits) - 1) << SW_COMPACT_SAVES_SHIFT;
}

/* From the saved fp up to the return address; 0 if fp is not saved. */
SW_INLINE sw_addr sw_compact_fp_distance(sw_compact_rule rule, struct sw_compact_layout layout)
{
	return ((rule & sw_compact_fp_mask(layout)) >> SW_COMPACT_SAVES_SHIFT) * layout.word_size;
}

/* From the return address up to the frame's last word. */
SW_INLINE sw_addr sw_compact_return_distance(sw_compact_rule rule, sw_addr height,
					     struct sw_compact_layout layout)
{
	const sw_addr field = rule >> (SW_COMPACT_SAVES_SHIFT + layout.fp_bits) &
			      ((1U << layout.return_bits) - 1);

	if (layout.has_link && layout.word_size == 8 && (rule & SW_COMPACT_SAVED_LOW))
		return height - field * layout.word_size;
	return field * layout.word_size;
}

SW_INLINE sw_addr sw_compact_cfa(sw_compact_rule rule, sw_addr sp, sw_addr fp,
				 struct sw_compact_layout layout)
{
	return (rule & SW_COMPACT_FROM_FP ? fp : sp) + sw_compact_height(rule, layout) +
	       layout.word_size;
}

SW_INLINE sw_u8 sw_compact_method(sw_compact_rule rule, struct sw_compact_layout layout)
{
	return !layout.has_link && (rule & SW_COMPACT_FROM_ORC) ? SW_METHOD_ORC : SW_METHOD_TABLE;
}

#endif
