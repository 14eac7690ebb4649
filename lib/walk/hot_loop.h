/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's whole walk, with its hot loop of cached steps. It is an inline template: each entry
 * point passes constant options, and gets a loop with only the work that those need.
 */
#ifndef SW_LIB_WALK_HOT_LOOP_H
#define SW_LIB_WALK_HOT_LOOP_H

#include "lib/process/stack_pages.h"
#include "lib/walk/cached.h"
#include "lib/walk/general.h"
#include "lib/walk/last_stack.h"
#include "lib/walk/rules.h"

enum sw_walk_option {
	SW_WALK_CHECKED = 1,	/* read only what is known to be readable */
	SW_WALK_DETAILED = 2,	/* report struct stapwind_frame, not addresses */
	SW_WALK_TELLS_STOP = 4, /* the reason for the end is worth a look at the mappings */
	SW_WALK_RECORDING = 8	/* record the steps for the last stack */
};

SW_INLINE void sw_hot_report(void *output, size_t index, sw_addr pc, unsigned options)
{
	if (options & SW_WALK_DETAILED)
		((struct stapwind_frame *)output)[index] =
			(struct stapwind_frame){ .pc = sw_code_pointer(pc),
						 .method = STAPWIND_METHOD_TABLE };
	else
		((void **)output)[index] = sw_code_pointer(pc);
}

SW_INLINE sw_compact_rule sw_fetch_first(sw_addr pc)
{
	return sw_load_entry(sw_cache_first_slot(&sw_process_rules, pc));
}

/*
 * In a real program the cache's lines are cold, and a walk would wait for them one after another.
 * So where the last stack is no help, each walk prefetches what the one before needed a few frames
 * further on. Nothing depends on these being right.
 */
#define SW_HINTS 64
#define SW_HINT_LEAD 4
#define SW_STACK_LEAD 256 /* bytes: the outer frames are cold too */
static __thread sw_u32 sw_hints[SW_HINTS + SW_HINT_LEAD]
	__attribute__((__tls_model__("initial-exec")));

SW_INLINE void sw_prefetch(sw_addr pc, sw_addr sp, size_t depth)
{
	__builtin_prefetch(sw_pointer(sp + SW_STACK_LEAD));
	__builtin_prefetch((const char *)&sw_process_rules +
			   sw_hints[depth % SW_HINTS + SW_HINT_LEAD]);
	sw_hints[depth % SW_HINTS] = (sw_u32)(pc & SW_KEY_INDEX);
}

SW_INLINE bool sw_is_usual(const struct sw_keys *keys, sw_compact_rule first, sw_addr pc)
{
	return SW_LIKELY(sw_is_usual_entry(first, pc + keys->bias)) &&
	       SW_LIKELY(pc - keys->range.start < keys->range.size) &&
	       SW_LIKELY(sw_is_aligned_code(pc));
}

/*
 * The rule of a frame whose first slot did not hit. Mostly the entry there is right, and the walk
 * has only come to its end or to another object. Using it lets the CPU run ahead of the loader's
 * answer.
 */
SW_INLINE sw_compact_rule sw_unusual_rule(struct sw_backtrace *backtrace, sw_compact_rule first,
					  sw_addr pc)
{
	if (sw_entry_is_never_unloaded(first))
		backtrace->keys = SW_NEVER_UNLOADED_KEYS;
	else if (first)
		sw_choose_keys(backtrace, pc);
	if (sw_is_usual(&backtrace->keys, first & ~(sw_compact_rule)SW_COMPACT_RARE, pc))
		return first;
	return sw_find_cached_rule(backtrace, pc, 0);
}

SW_INLINE bool sw_is_last_frame(sw_compact_rule rule, unsigned options)
{
	/* A coroutine's last frame has a flag, which the hot loop does not write. */
	return sw_compact_is(rule, SW_SPECIAL_END) ||
	       (!(options & SW_WALK_DETAILED) && sw_compact_is(rule, SW_SPECIAL_COROUTINE));
}

/* The highest word that the hot loop may reach: below the match, so that it stops there. */
SW_INLINE sw_addr sw_hot_limit(const struct sw_backtrace *backtrace)
{
	const sw_addr limit = backtrace->stack.start + backtrace->stack.size - SW_WORD_SIZE;
	sw_addr match;

	if (backtrace->match == SW_LAST_STACK_END)
		return limit;
	match = sw_last_stack_last_word(backtrace->last, backtrace->match - 1);
	return match < limit ? match : limit;
}

SW_INLINE sw_bool sw_read_directly(void *unused, sw_addr base, sw_addr offset, sw_addr *value)
{
	(void)unused;
	*value = sw_load_sum(base, offset);
	return true;
}

/*
 * The hot loop. It starts with a compact rule, and returns false if that rule leads beyond the
 * limit or there is no more room; else the next frame is unusual, and *rule is what its first slot
 * holds.
 *
 * Its speed is the latency from one return address to the next: a mask, the entry's load, a select
 * and the stack's load. The checks are beside that chain, and no branch depends on the frame.
 */
SW_INLINE bool sw_take_usual_steps(struct sw_backtrace *backtrace, sw_compact_rule *rule,
				   sw_compact_rule *all_rules, unsigned options)
{
	const sw_addr limit = sw_hot_limit(backtrace);
	const struct sw_stepper stepper = {
		.layout = SW_NATIVE_LAYOUT,
		.read = sw_read_directly,
		.select = sw_select,
		.may_read_below_sp = !(options & (SW_WALK_CHECKED | SW_WALK_RECORDING)),
	};
	struct sw_cached_frame frame = { backtrace->frame.pc, backtrace->frame.sp,
					 backtrace->frame.fp, 0 };
	struct sw_last_stack *const last = backtrace->last;
	void *const output = backtrace->output;
	size_t count = backtrace->count;
	bool goes_on = false;

	for (sw_addr pc = frame.pc;
	     SW_LIKELY(sw_ordinary_step(&stepper, &frame, *rule, (sw_u16)*rule, limit));) {
		if (options & SW_WALK_RECORDING) {
			sw_last_stack_record_step(last, count, pc, *rule, frame.return_slot,
						  frame.sp - SW_WORD_SIZE);
			*all_rules |= *rule;
		}
		sw_hot_report(output, count++, pc, options);
		pc = frame.pc = sw_without_signature(frame.pc);
		if (SW_UNLIKELY(count == backtrace->max))
			break;
		*rule = sw_fetch_first(pc);
		if (!(options & SW_WALK_RECORDING))
			sw_prefetch(pc, frame.sp, count);
		if (!sw_is_usual(&backtrace->keys, *rule, pc)) {
			goes_on = true;
			break;
		}
	}
	backtrace->frame.pc = frame.pc;
	backtrace->frame.sp = frame.sp;
	backtrace->frame.fp = frame.fp;
	backtrace->count = count;
	return goes_on;
}

/* In blocks, of which the last overlaps the one before: few branches depend on the count. */
SW_INLINE void sw_copy_addresses(void **to, const uintptr_t *from, size_t count)
{
	enum { BLOCK = 8, SMALL_BLOCK = 2 };
	const size_t block = BLOCK * sizeof(*to), small_block = SMALL_BLOCK * sizeof(*to);

	if (count >= BLOCK) {
		for (size_t i = 0; i < count - BLOCK; i += BLOCK)
			__builtin_memcpy(to + i, from + i, block);
		__builtin_memcpy(to + count - BLOCK, from + count - BLOCK, block);
		return;
	}
	for (size_t i = 0; i + SMALL_BLOCK <= count; i += SMALL_BLOCK)
		__builtin_memcpy(to + i, from + i, small_block);
	to[count - 1] = sw_pointer(from[count - 1]);
}

/* Reports the match and all outside it. There is room for one at least. */
SW_INLINE void sw_copy_last_stack(struct sw_backtrace *backtrace, unsigned options)
{
	const uintptr_t *pcs = backtrace->last->pcs + backtrace->match;
	const size_t left = SW_LAST_STACK_END - backtrace->match,
		     room = backtrace->max - backtrace->count;
	const size_t count = left < room ? left : room;

	if ((options & SW_WALK_DETAILED) || SW_CODE_MODE)
		for (size_t i = 0; i < count; i++)
			sw_hot_report(backtrace->output, backtrace->count + i, pcs[i], options);
	else
		sw_copy_addresses((void **)backtrace->output + backtrace->count, pcs, count);
	backtrace->count += count;
	backtrace->stop = count == left ? SW_STOP_COMPLETE : SW_STOP_DEPTH;
}

/* After the hot loop has come to the end of a partial stack: can it take the next frame now? */
SW_INLINE bool sw_gains_room(struct sw_backtrace *backtrace, sw_compact_rule rule)
{
	const struct sw_cached_frame *frame = &backtrace->frame;

	return backtrace->stack_is_partial && !sw_backtrace_is_full(backtrace) &&
	       sw_extend_stack(&backtrace->stack,
			       (rule & SW_COMPACT_FROM_FP ? frame->fp : frame->sp) + (sw_u16)rule);
}

SW_INLINE void sw_run_hot(struct sw_backtrace *backtrace, unsigned options)
{
	sw_compact_rule rule = sw_fetch_first(backtrace->frame.pc), all_rules = 0;
	const size_t first = backtrace->count;

	if ((options & SW_WALK_CHECKED) &&
	    !sw_range_has(backtrace->stack, backtrace->frame.sp, SW_WORD_SIZE))
		return;
	for (;;) {
		rule = sw_unusual_rule(backtrace, rule, backtrace->frame.pc);
		if (!sw_compact_is_small(rule))
			break;
		if (sw_take_usual_steps(backtrace, &rule, &all_rules, options))
			continue;
		if ((options & (SW_WALK_CHECKED | SW_WALK_RECORDING)) == SW_WALK_CHECKED &&
		    sw_gains_room(backtrace, rule))
			continue;
		if ((options & SW_WALK_RECORDING) && sw_backtrace_is_full(backtrace))
			sw_last_stack_rate(backtrace->last, SW_LAST_STACK_END, SIZE_MAX);
		if (sw_backtrace_is_full(backtrace) || backtrace->match == SW_LAST_STACK_END)
			return;
		if (sw_last_stack_matches(backtrace)) {
			if (options & SW_WALK_RECORDING)
				sw_last_stack_extend(backtrace, backtrace->count - first,
						     all_rules);
			sw_copy_last_stack(backtrace, options);
			return;
		}
	}
	if (!sw_is_last_frame(rule, options))
		return;
	if ((options & SW_WALK_RECORDING) && sw_compact_is(rule, SW_SPECIAL_END) &&
	    sw_last_stack_restart(backtrace, rule))
		sw_last_stack_extend(backtrace, backtrace->count - first, all_rules);
	sw_hot_report(backtrace->output, backtrace->count++, backtrace->frame.pc, options);
	backtrace->stop = SW_STOP_COMPLETE;
}

SW_INLINE void sw_run_hot_with_or_without_recording(struct sw_backtrace *backtrace,
						    unsigned options)
{
	if (backtrace->last && SW_LIKELY(!backtrace->last->pause)) {
		sw_run_hot(backtrace, options | SW_WALK_RECORDING);
		return;
	}
	if (backtrace->last)
		backtrace->last->pause--;
	sw_run_hot(backtrace, options);
}

/* On 32-bit CPUs its frame is so large that it must be gone before the general walk starts. */
#if SW_ADDRESS_BITS > 32
#define SW_HOT_PART SW_INLINE
#else
#define SW_HOT_PART static SW_NOINLINE
#endif

SW_HOT_PART void sw_run_hot_part(struct sw_backtrace *backtrace, unsigned options)
{
	if (options & SW_WALK_DETAILED)
		sw_run_hot_with_or_without_recording(backtrace, SW_WALK_CHECKED | SW_WALK_DETAILED);
	else if (options & SW_WALK_CHECKED)
		sw_run_hot_with_or_without_recording(backtrace, SW_WALK_CHECKED);
	else
		sw_run_hot_with_or_without_recording(backtrace, 0);
}

SW_INLINE void sw_load_origin(struct sw_backtrace *backtrace, struct sw_origin origin)
{
	if (origin.context) {
		const sw_addr context = sw_address(&origin.context->uc_mcontext);

		backtrace->frame.pc = sw_load(context + SW_CONTEXT_PC);
		backtrace->frame.sp = sw_load(context + SW_CONTEXT_SP);
		backtrace->frame.fp = sw_load(context + SW_CONTEXT_FP);
		backtrace->frame.return_slot = context + SW_CONTEXT_PC;
	} else {
		backtrace->frame.pc = origin.caller->pc;
		backtrace->frame.sp = sw_address(origin.caller + 1);
		backtrace->frame.fp = origin.caller->fp;
	}
}

SW_INLINE void sw_backtrace_init(struct sw_backtrace *backtrace, struct sw_origin origin,
				 unsigned options)
{
	const sw_addr real_sp = sw_address(origin.caller);
	const struct sw_range own = sw_own_stack(real_sp);
	struct sw_last_stack *last = own.size ? sw_last_stack_take(own.start + own.size) : NULL;

	backtrace->last = last;
	backtrace->match = last ? sw_last_stack_find_match(last, real_sp) : SW_LAST_STACK_END;
	sw_load_origin(backtrace, origin);
	backtrace->is_detailed = options & SW_WALK_DETAILED;
	backtrace->tells_stop = options & SW_WALK_TELLS_STOP;
	/* Where nobody sees the method, the hot loop may take the first frame too. */
	backtrace->mark = (backtrace->is_detailed ? SW_METHOD_REGISTERS : SW_METHOD_TABLE) |
			  (origin.context ? SW_MARK_EXACT_PC : 0);
	backtrace->stop = backtrace->descents = backtrace->objects_met = 0;
	backtrace->keys = SW_NEVER_UNLOADED_KEYS;
	backtrace->stack_is_partial = false;
	backtrace->stack = options & SW_WALK_CHECKED ? own : (struct sw_range){ 0, UINTPTR_MAX };
	if (SW_LIKELY(backtrace->stack.size))
		return;
	backtrace->stack = sw_find_stack(real_sp, true);
	backtrace->stack_is_partial = !backtrace->stack.size;
	if (backtrace->stack_is_partial)
		backtrace->stack = sw_first_stack_page(real_sp, sw_address(origin.caller + 1) - 1);
}

SW_INLINE struct sw_outcome sw_run_backtrace(struct sw_origin origin, void *output, int max,
					     unsigned options)
{
	struct sw_backtrace backtrace;

	if (max <= 0)
		return (struct sw_outcome){ 0, SW_STOP_DEPTH };
	sw_backtrace_init(&backtrace, origin, options);
	backtrace.output = output;
	backtrace.count = 0;
	backtrace.max = (size_t)max;
	while (!backtrace.stop) {
		if (backtrace.mark == SW_METHOD_TABLE)
			sw_run_hot_part(&backtrace, options);
		if (backtrace.stop || sw_backtrace_is_full(&backtrace))
			break;
		sw_take_unusual_frame(&backtrace);
	}
	if (backtrace.last)
		sw_last_stack_release(backtrace.last);
	/* Cached steps keep only sp and fp, and a rare frame needs another register. */
	if (SW_UNLIKELY(backtrace.stop == SW_STOP_LOST_REGISTER))
		sw_walk_with_all_registers(&backtrace, origin);
	return (struct sw_outcome){ (int)backtrace.count,
				    backtrace.stop ? backtrace.stop : SW_STOP_DEPTH };
}

#endif
