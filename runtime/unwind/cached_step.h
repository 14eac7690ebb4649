/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The cached step goes from a frame to its caller by a compact rule, and keeps only pc, sp and fp.
 * (The general step, in step.h, takes any rule and keeps every register.)
 *
 * Probes, the library and the call tracer all use this one step. Each passes a constant
 * struct sw_stepper, so that inlining leaves only the instructions that its case needs.
 */
#ifndef SW_UNWIND_CACHED_STEP_H
#define SW_UNWIND_CACHED_STEP_H

#include "compact_rule.h"

struct sw_cached_frame {
	sw_addr pc; /* after a step it is as the stack had it, so it may be signed */
	sw_addr sp, fp;
	sw_addr return_slot; /* where the last step read the pc */
};

struct sw_stepper {
	struct sw_compact_layout layout;
	/* Reads the word at base + offset. The two come apart for CPUs that add as they load. */
	sw_bool (*read)(void *reader, sw_addr base, sw_addr offset, sw_addr *value);
	void *reader;
	/*
	 * Optional: `rule & bits ? yes : no` without a branch. With it no branch depends on the
	 * rule, which takes more instructions and spares the mispredictions.
	 */
	sw_addr (*select)(sw_u64 rule, sw_u32 bits, sw_addr yes, sw_addr no);
	/* Lets it read below sp: `read` makes its own checks, or the caller trusts the stack. */
	sw_bool may_read_below_sp;
	/* For sw_cached_step: where a signal frame has sp and fp, counted from its pc. */
	sw_s32 signal_sp, signal_fp;
};

SW_INLINE sw_addr sw_stepper_select(const struct sw_stepper *stepper, sw_compact_rule rule,
				    sw_u32 bits, sw_addr yes, sw_addr no)
{
	if (stepper->select)
		return stepper->select(rule, bits, yes, no);
	return rule & bits ? yes : no;
}

/*
 * The step for an ordinary frame of this height. False, with the frame unchanged, if a read fails
 * or the frame's last word lies above `limit`. The stack must end 4 KiB short of the top of memory.
 */
SW_INLINE sw_bool sw_ordinary_step(const struct sw_stepper *stepper, struct sw_cached_frame *frame,
				   sw_compact_rule rule, sw_addr height, sw_addr limit)
{
	const struct sw_compact_layout layout = stepper->layout;
	const sw_addr return_distance = sw_compact_return_distance(rule, height, layout);
	const sw_addr fp_distance = return_distance + sw_compact_fp_distance(rule, layout);
	sw_addr base = frame->sp, last_word = base + height, pc, fp;

	/* A frame that is based on fp always saves it. */
	if (stepper->select || (rule & sw_compact_fp_mask(layout))) {
		base = sw_stepper_select(stepper, rule, SW_COMPACT_FROM_FP, frame->fp, frame->sp);
		last_word = base + height;
		if (SW_UNLIKELY(last_word > limit) ||
		    SW_UNLIKELY(!stepper->may_read_below_sp &&
				last_word < frame->sp + fp_distance) ||
		    SW_UNLIKELY(!stepper->read(stepper->reader, last_word, -fp_distance, &fp)) ||
		    SW_UNLIKELY(
			    !stepper->read(stepper->reader, base, height - return_distance, &pc)))
			return 0;
		frame->fp = stepper->select ? stepper->select(rule, sw_compact_fp_mask(layout), fp,
							      frame->fp)
					    : fp;
	} else if (SW_UNLIKELY(last_word > limit) ||
		   SW_UNLIKELY(
			   !stepper->read(stepper->reader, base, height - return_distance, &pc))) {
		return 0;
	}
	frame->pc = pc;
	frame->sp = last_word + layout.word_size;
	frame->return_slot = last_word - return_distance;
	return 1;
}

/*
 * The step for any frame that has a caller: an ordinary or realigned one, or a signal frame. The
 * last two may lead to another stack, so `read` must check its address and the caller the progress.
 */
SW_INLINE sw_bool sw_cached_step(const struct sw_stepper *stepper, struct sw_cached_frame *frame,
				 sw_compact_rule rule, sw_addr limit)
{
	const sw_addr word = stepper->layout.word_size, offset = sw_special_offset(rule) * word;
	void *const reader = stepper->reader;

	if (rule & SW_COMPACT_ORDINARY)
		return sw_ordinary_step(stepper, frame, rule,
					sw_compact_height(rule, stepper->layout), limit);
	if (sw_compact_is(rule, SW_SPECIAL_SIGRETURN)) {
		frame->return_slot = frame->sp + offset;
		if (!stepper->read(reader, frame->return_slot, (sw_addr)stepper->signal_fp,
				   &frame->fp) ||
		    !stepper->read(reader, frame->return_slot, (sw_addr)stepper->signal_sp,
				   &frame->sp))
			return 0;
	} else {
		if (!sw_compact_is(rule, SW_SPECIAL_REALIGNED) ||
		    !stepper->read(reader, frame->fp, -offset, &frame->sp) ||
		    !stepper->read(reader, frame->fp, 0, &frame->fp))
			return 0;
		frame->return_slot = frame->sp - word;
	}
	return stepper->read(reader, frame->return_slot, 0, &frame->pc);
}

#endif
