/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The part of a walk that the cache can serve, as two templates: the hot loop, and what leads into
 * it. Each user of the walk instantiates them with its own reads and look-ups.
 */
#ifndef SW_WALK_CACHED_H
#define SW_WALK_CACHED_H

#include "walk.h"

/* What the hot loop is compiled for. The more of it is constant, the shorter the loop. */
struct sw_compact_target {
	struct sw_code code; /* that of the current frame; its flags do not matter */
	sw_addr signature_mask, mode_mask;
	unsigned word_size;
	sw_bool has_link;
};

typedef sw_bool sw_read_word_fn(struct sw_walk *walk, sw_addr address, sw_addr *value);

SW_INLINE struct sw_compact_target sw_compact_target(const struct sw_walk *walk, unsigned word_size)
{
	return (struct sw_compact_target){ walk->frame.code,
					   SW_LINKED_CPUS ? sw_signature_mask(walk) : 0,
					   sw_mode_mask(walk->given.cpu), word_size,
					   sw_has_link(walk->given.cpu) };
}

SW_INLINE sw_addr sw_return_offset(const struct sw_compact_rule *rule,
				   const struct sw_compact_target *target)
{
	return target->has_link ? (sw_addr)rule->return_offset : -(sw_addr)target->word_size;
}

/* Where the hot loop stands. */
struct sw_compact_frame {
	sw_addr pc, sp, fp;
};

/* One step. False, with only the pc changed, if the rule is no step or leads off the stack. */
SW_INLINE sw_bool sw_take_compact_step(struct sw_walk *walk, const struct sw_compact_rule *rule,
				       struct sw_compact_frame *frame, sw_addr last_word,
				       sw_read_word_fn *read,
				       const struct sw_compact_target *target)
{
	const sw_addr return_offset = sw_return_offset(rule, target);
	sw_addr cfa, fp_offset, fp;

	if (rule->kind == SW_COMPACT_KEEPS_FP) {
		cfa = frame->sp + sw_compact_height(rule);
		if (SW_UNLIKELY(cfa > last_word || !read(walk, cfa + return_offset, &frame->pc)))
			return 0;
		frame->sp = cfa;
		return 1;
	}
	fp_offset = (sw_addr)rule->fp_offset;
	if (rule->kind == SW_COMPACT_SAVES_FP) {
		cfa = frame->sp + sw_compact_height(rule);
	} else {
		cfa = frame->fp + sw_compact_height(rule);
		if (SW_UNLIKELY(rule->kind != SW_COMPACT_FROM_FP || cfa < frame->sp - fp_offset))
			return 0;
	}
	if (SW_UNLIKELY(cfa > last_word || !read(walk, cfa + return_offset, &frame->pc) ||
			!read(walk, cfa + fp_offset, &fp)))
		return 0;
	frame->sp = cfa;
	frame->fp = fp;
	return 1;
}

/*
 * The hot loop, which calls nothing but `read`. It steps for as long as the callers are cached and
 * in the same code; one that is not becomes a new frame. The current frame must be reported, and
 * frames->count below the limit.
 */
SW_INLINE void sw_take_compact_steps(struct sw_walk *walk, struct sw_frames *frames, unsigned limit,
				     sw_read_word_fn *read, struct sw_compact_target target)
{
	const sw_addr last_word = walk->stack.start + walk->stack.size - target.word_size;
	const struct sw_compact_rule *rule = &walk->frame.compact;
	struct sw_rule_cache *const cache = walk->given.cache;
	sw_addr *const pcs_end = frames->pcs + limit;
	sw_u8 *const marks_end = frames->marks + limit;
	struct sw_compact_frame frame = { .sp = walk->frame.sp, .fp = walk->frame.fp };
	long next = (long)frames->count - (long)limit, last;

	/* No sum can then wrap around. */
	if (frame.sp < walk->stack.start || last_word > -1ULL - SW_MAX_COMPACT_FRAME)
		return;
	while (SW_LIKELY(sw_take_compact_step(walk, rule, &frame, last_word, read, &target))) {
		const sw_addr pc = sw_strip_signature(frame.pc, target.signature_mask);

		pcs_end[next] = pc & ~target.mode_mask;
		marks_end[next] = rule->method;
		/* Without a link these can be worked out afterwards. */
		if (target.has_link) {
			walk->frame.pc = pc;
			walk->frame.return_slot = frame.sp + sw_return_offset(rule, &target);
		}
		if (SW_UNLIKELY(!sw_range_has(target.code.keyed, pc, 1) ||
				!sw_rule_cache_find(cache, pc + target.code.key_bias, &rule))) {
			walk->frame.progress = SW_FRAME_NEW;
			break;
		}
		if (SW_UNLIKELY(!++next))
			break;
	}
	if (frame.sp == walk->frame.sp)
		return;
	/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): a step has filled these in */
	last = next - (walk->frame.progress != SW_FRAME_NEW);
	if (SW_UNLIKELY(walk->frame.mark & SW_MARK_INEXACT))
		for (sw_u8 *mark = frames->marks + frames->count; mark <= marks_end + last; mark++)
			*mark |= SW_MARK_INEXACT;
	walk->anchor.lag += (unsigned)(limit + last + 1) - frames->count;
	frames->count = (unsigned)(limit + next);
	if (!target.has_link) {
		walk->frame.pc = pcs_end[last];
		walk->frame.return_slot = frame.sp - target.word_size;
	}
	walk->frame.sp = frame.sp;
	walk->frame.fp = frame.fp;
	walk->frame.mark = marks_end[last];
	/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
	walk->frame.compact = *rule;
	sw_forget_rule(walk);
}

/* A key is there only for an address that was checked, and was no hook's and no hidden code's. */
SW_INLINE sw_bool sw_recall_frame(struct sw_walk *walk)
{
	sw_forget_rule(walk);
	return sw_range_has(walk->frame.code.keyed, walk->frame.pc, 1) &&
	       !(SW_LINKED_CPUS && walk->frame.sp_is_bound) && sw_recall_rule(walk);
}

/*
 * Reports frames for as long as the cache serves, and leaves the rest to sw_walk_frames. The walk
 * must not have stopped, and frames->count must be below the limit. `take_steps` is an instance of
 * the hot loop. `find_code` may pass any address, if all its keys are those of real code.
 */
SW_INLINE void sw_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit,
			     sw_find_code_fn *find_code, sw_find_stack_fn *find_stack,
			     sw_run_cached_fn *take_steps)
{
	do {
		if (walk->frame.progress == SW_FRAME_NEW) {
			if (!find_code(walk, sw_walk_site(walk), &walk->frame.code) ||
			    !sw_recall_frame(walk))
				return;
			sw_append_frame(walk, frames);
		}
		if (walk->frame.progress != SW_FRAME_REPORTED || frames->count == limit ||
		    !sw_compact_is_step(&walk->frame.compact))
			break;
		if (!sw_range_has(walk->stack, walk->frame.sp, 1) &&
		    !find_stack(walk, walk->frame.sp, &walk->stack)) {
			walk->stack.size = 0;
			return;
		}
		take_steps(walk, frames, limit);
	} while (walk->frame.progress == SW_FRAME_NEW);
	if (walk->frame.progress == SW_FRAME_REPORTED && walk->frame.compact.kind == SW_COMPACT_END)
		walk->stop = SW_STOP_COMPLETE;
}

#endif
