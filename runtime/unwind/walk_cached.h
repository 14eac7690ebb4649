/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The part of a walk that the rule cache can serve: a hot loop of cached steps, and the code that
 * leads into it. Both are inline templates, which a user of the walk instantiates with its own
 * reads and look-ups so that the loop makes no call.
 */
#ifndef SW_UNWIND_WALK_CACHED_H
#define SW_UNWIND_WALK_CACHED_H

#include "cached_step.h"
#include "walk_state.h"

/* A stack this near to the top of memory is left to the general step: sums would wrap. */
#define SW_WRAP_MARGIN (1ULL << 20)

/* What the hot loop is compiled for. The more of it is constant, the shorter the loop. */
struct sw_hot_loop {
	struct sw_stepper stepper;
	struct sw_keys keys; /* of the current frame's code */
	sw_addr signature_mask, mode_mask;
	sw_bool may_be_orc; /* else every cached rule is taken to come from a table */
	sw_bool writes_sps; /* must be set if frames->sps may be */
};

/* `read` gets the walk as its first argument. */
SW_INLINE struct sw_hot_loop sw_hot_loop(struct sw_walk *walk, struct sw_compact_layout layout,
					 sw_bool (*read)(void *, sw_addr, sw_addr, sw_addr *))
{
	return (struct sw_hot_loop){
		.stepper = { .layout = layout, .read = read, .reader = walk },
		.keys = walk->frame.code.keys,
		.signature_mask = SW_LINKED_CPUS ? sw_signature_mask(walk) : 0,
		.mode_mask = layout.word_size == 4 ? sw_mode_mask(walk->given.cpu) : 0,
	};
}

/*
 * Steps for as long as the callers are cached and have the same keys; one that is not becomes a new
 * frame. The current frame must be ordinary and reported, and frames->count below the limit.
 */
SW_INLINE void sw_run_hot_loop(struct sw_walk *walk, struct sw_frames *frames, unsigned limit,
			       const struct sw_hot_loop *loop)
{
	const struct sw_compact_layout layout = loop->stepper.layout;
	const sw_addr last_word = walk->stack.start + walk->stack.size - layout.word_size;
	const struct sw_rule_cache *const cache = walk->given.cache;
	struct sw_cached_frame frame = { .sp = walk->frame.sp, .fp = walk->frame.fp };
	sw_compact_rule rule = walk->frame.compact;
	sw_addr height = sw_compact_height(rule, layout);
	/* The index counts up to 0, which spares the loop a comparison. */
	sw_addr *const pcs_end = frames->pcs + limit;
	sw_u8 *const marks_end = frames->marks + limit;
	long next = (long)frames->count - (long)limit, last;

	if (frame.sp < walk->stack.start || last_word > -SW_WRAP_MARGIN)
		return;
	while (SW_LIKELY(sw_ordinary_step(&loop->stepper, &frame, rule, height, last_word))) {
		const sw_addr pc = sw_strip_signature(frame.pc, loop->signature_mask);
		const sw_u64 key = pc + loop->keys.bias;

		pcs_end[next] = pc & ~loop->mode_mask;
		marks_end[next] =
			loop->may_be_orc ? sw_compact_method(rule, layout) : SW_METHOD_TABLE;
		if (loop->writes_sps && frames->sps)
			frames->sps[limit + next] = frame.sp;
		/* Without a link register these can be worked out afterwards. */
		if (layout.has_link) {
			walk->frame.pc = pc;
			walk->frame.return_slot = frame.return_slot;
		}
		if (SW_UNLIKELY(!sw_range_has(loop->keys.range, pc, 1))) {
			walk->frame.progress = SW_FRAME_NEW;
			break;
		}
		rule = sw_load_entry(sw_cache_first_slot(cache, key));
		if (SW_UNLIKELY(!sw_is_usual_entry(rule, key))) {
			rule = sw_cache_find(cache, key & ~SW_KEY_EXACT_PC);
			if (!rule)
				walk->frame.progress = SW_FRAME_NEW;
			if (!sw_compact_is_small(rule)) {
				next += !!rule;
				break;
			}
		}
		if (SW_UNLIKELY(!++next))
			break;
		height = (sw_u16)rule;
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
	if (!layout.has_link) {
		walk->frame.pc = pcs_end[last];
		walk->frame.return_slot = frame.sp - layout.word_size;
	}
	walk->frame.sp = frame.sp;
	walk->frame.fp = frame.fp;
	walk->frame.mark = marks_end[last];
	/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
	walk->frame.compact = rule;
	sw_forget_rule(walk);
}

/* An address is cached only once it has been checked, and never if it is hidden or a hook's. */
SW_INLINE sw_bool sw_recall_frame(struct sw_walk *walk)
{
	sw_forget_rule(walk);
	return sw_range_has(walk->frame.code.keys.range, walk->frame.pc, 1) &&
	       !(SW_LINKED_CPUS && walk->frame.sp_is_bound) && sw_recall_rule(walk);
}

/*
 * Reports frames for as long as the cache serves, and leaves the rest to sw_walk_frames. The walk
 * must not have stopped, and frames->count must be below the limit. `run_hot_loop` is an instance
 * of sw_run_hot_loop. `find_code` may accept any address, as long as only real code has cached
 * keys.
 */
SW_INLINE void sw_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit,
			     sw_find_code_fn *find_code, sw_find_stack_fn *find_stack,
			     sw_run_cached_fn *run_hot_loop)
{
	do {
		if (walk->frame.progress == SW_FRAME_NEW) {
			if (!find_code(walk, sw_walk_site(walk), &walk->frame.code) ||
			    !sw_recall_frame(walk))
				return;
			sw_append_frame(walk, frames);
		}
		if (walk->frame.progress != SW_FRAME_REPORTED || frames->count == limit ||
		    !(walk->frame.compact & SW_COMPACT_ORDINARY))
			break;
		if (!sw_range_has(walk->stack, walk->frame.sp, 1) &&
		    !find_stack(walk, walk->frame.sp, &walk->stack)) {
			walk->stack.size = 0;
			return;
		}
		run_hot_loop(walk, frames, limit);
	} while (walk->frame.progress == SW_FRAME_NEW);
	if (walk->frame.progress == SW_FRAME_REPORTED &&
	    sw_compact_is(walk->frame.compact, SW_SPECIAL_END))
		walk->stop = SW_STOP_COMPLETE;
}

#endif
