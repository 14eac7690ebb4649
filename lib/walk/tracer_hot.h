/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The whole walk and its hot loop, as a template: with checks or without, in detail or not. */
#ifndef SW_LIB_WALK_TRACER_HOT_H
#define SW_LIB_WALK_TRACER_HOT_H

#include "lib/process/objects.h"
#include "lib/process/stacks.h"
#include "lib/walk/last_stack.h"
#include "lib/walk/tracer.h"

enum sw_tracer_option { SW_TRACER_CHECKED = 1, SW_TRACER_DETAILED = 2, SW_TRACER_NOTING = 4 };

SW_INLINE void sw_hot_report(void *output, size_t index, sw_addr pc, unsigned options)
{
	if (options & SW_TRACER_DETAILED)
		((struct stapwind_frame *)output)[index] =
			(struct stapwind_frame){ .pc = sw_code_pointer(pc),
						 .method = STAPWIND_METHOD_TABLE };
	else
		((void **)output)[index] = sw_code_pointer(pc);
}

SW_INLINE sw_entry sw_fetch_first(sw_addr pc)
{
	return __atomic_load_n(sw_cache_first_place(pc & SW_KEY_INDEX), __ATOMIC_RELAXED);
}

/*
 * In a real program the cache's lines are cold, and a walk would wait for them one after another.
 * So where the trail is of no use, each walk prefetches what the last one needed a few frames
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
	__builtin_prefetch(sw_cache_first_place(sw_hints[depth % SW_HINTS + SW_HINT_LEAD]));
	sw_hints[depth % SW_HINTS] = (sw_u32)(pc & SW_KEY_INDEX);
}

SW_INLINE bool sw_is_usual(const struct sw_keys *keys, sw_entry first, sw_addr pc)
{
	return SW_LIKELY(sw_entry_is_compact_first(first, pc + keys->bias)) &&
	       SW_LIKELY(pc - keys->range.start < keys->range.size) &&
	       SW_LIKELY(sw_is_aligned_code(pc));
}

/*
 * Mostly the entry is right, and the walk has come to its end or to another object. Keeping that
 * entry lets the CPU run ahead while the loader is being asked.
 */
SW_INLINE sw_entry sw_unusual_rule(struct sw_tracer *tracer, sw_entry first, sw_addr pc)
{
	if (sw_entry_is_never_unloaded(first))
		tracer->keys = SW_NEVER_UNLOADED_KEYS;
	else if (first)
		sw_tracer_choose_keys(tracer, pc, 0);
	if (sw_is_usual(&tracer->keys, first & ~(sw_entry)SW_ENTRY_SPECIAL, pc))
		return first;
	return sw_tracer_find_rule(tracer, pc, 0);
}

SW_INLINE bool sw_is_last_frame(sw_entry rule, unsigned options)
{
	/* A coroutine's last frame has a flag, which the hot loop does not write. */
	return sw_entry_is(rule, SW_SPECIAL_END) ||
	       (!(options & SW_TRACER_DETAILED) && sw_entry_is(rule, SW_SPECIAL_COROUTINE_END));
}

/* The highest word that the hot loop may reach: below the trail, so that it stops there. */
SW_INLINE sw_addr sw_hot_limit(const struct sw_tracer *tracer)
{
	const sw_addr limit = tracer->stack.start + tracer->stack.size - SW_WORD_SIZE;
	sw_addr joint;

	if (tracer->joint == SW_TRAIL_END)
		return limit;
	joint = sw_trail_last_word(tracer->trail, tracer->joint - 1);
	return joint < limit ? joint : limit;
}

/*
 * The hot loop. It starts with a compact rule, and returns false if that rule leads beyond the
 * limit or there is no more room; else the next frame is unusual, and *rule is what its first place
 * holds.
 *
 * Its speed is the latency from one return address to the next: a mask, the entry's load, a select
 * and the stack's load. The checks are beside that chain, and no branch depends on the frame.
 */
SW_INLINE bool sw_take_usual_steps(struct sw_tracer *tracer, sw_entry *rule, sw_entry *all_rules,
				   unsigned options)
{
	const sw_addr limit = sw_hot_limit(tracer);
	sw_addr pc = tracer->pc, sp = tracer->sp, fp = tracer->fp;
	struct sw_trail *const trail = tracer->trail;
	void *const output = tracer->output;
	size_t count = tracer->count;
	bool goes_on = false;

	for (;;) {
		sw_addr base = sw_entry_base(*rule, sp, fp), last_word = base + (sw_u16)*rule;
		sw_u64 offset = sw_entry_return_offset(*rule, (sw_u16)*rule);
		sw_addr fp_slot = sw_entry_fp_slot(*rule, base + offset);

		/* Signed, since a junk fp near 0 puts fp_slot below that. */
		if (SW_UNLIKELY(last_word > limit) ||
		    ((options & (SW_TRACER_CHECKED | SW_TRACER_NOTING)) &&
		     SW_UNLIKELY((sw_s64)fp_slot < (sw_s64)sp)))
			break;
		if (options & SW_TRACER_NOTING) {
			sw_trail_note_step(trail, count, pc, *rule, base + offset, last_word);
			*all_rules |= *rule;
		}
		sw_hot_report(output, count++, pc, options);
		pc = sw_without_signature(sw_load_sum(base, offset));
		fp = sw_select(*rule, SW_ENTRY_SAVES_FP, sw_load(fp_slot), fp);
		sp = last_word + SW_WORD_SIZE;
		if (SW_UNLIKELY(count == tracer->max))
			break;
		*rule = sw_fetch_first(pc);
		if (!(options & SW_TRACER_NOTING))
			sw_prefetch(pc, last_word, count);
		if (!sw_is_usual(&tracer->keys, *rule, pc)) {
			goes_on = true;
			break;
		}
	}
	tracer->pc = pc;
	tracer->sp = sp;
	tracer->fp = fp;
	tracer->count = count;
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

/* Reports the joint and all outside it. There is room for one at least. */
SW_INLINE void sw_follow_trail(struct sw_tracer *tracer, unsigned options)
{
	const uintptr_t *pcs = tracer->trail->pcs + tracer->joint;
	const size_t left = SW_TRAIL_END - tracer->joint, room = tracer->max - tracer->count;
	const size_t count = left < room ? left : room;

	if ((options & SW_TRACER_DETAILED) || SW_CODE_MODE)
		for (size_t i = 0; i < count; i++)
			sw_hot_report(tracer->output, tracer->count + i, pcs[i], options);
	else
		sw_copy_addresses((void **)tracer->output + tracer->count, pcs, count);
	tracer->count += count;
	tracer->stop = count == left ? SW_STOP_COMPLETE : SW_STOP_DEPTH;
}

SW_INLINE void sw_run_hot(struct sw_tracer *tracer, unsigned options)
{
	sw_entry rule = sw_fetch_first(tracer->pc), all_rules = 0;
	const size_t first = tracer->count;

	if ((options & SW_TRACER_CHECKED) && !sw_range_has(tracer->stack, tracer->sp, SW_WORD_SIZE))
		return;
	for (;;) {
		rule = sw_unusual_rule(tracer, rule, tracer->pc);
		if (!sw_entry_is_small_compact(rule))
			break;
		if (sw_take_usual_steps(tracer, &rule, &all_rules, options))
			continue;
		if ((options & SW_TRACER_NOTING) && sw_tracer_is_full(tracer))
			sw_trail_judge(tracer->trail, SW_TRAIL_END, SIZE_MAX);
		if (sw_tracer_is_full(tracer) || tracer->joint == SW_TRAIL_END)
			return;
		if (sw_trail_is_joined(tracer)) {
			if (options & SW_TRACER_NOTING)
				sw_trail_extend(tracer, tracer->count - first, all_rules);
			sw_follow_trail(tracer, options);
			return;
		}
	}
	if (!sw_is_last_frame(rule, options))
		return;
	if ((options & SW_TRACER_NOTING) && sw_entry_is(rule, SW_SPECIAL_END) &&
	    sw_trail_restart(tracer, rule))
		sw_trail_extend(tracer, tracer->count - first, all_rules);
	sw_hot_report(tracer->output, tracer->count++, tracer->pc, options);
	tracer->stop = SW_STOP_COMPLETE;
}

SW_INLINE void sw_run_hot_with_or_without_notes(struct sw_tracer *tracer, unsigned options)
{
	if (tracer->trail && SW_LIKELY(!tracer->trail->rest)) {
		sw_run_hot(tracer, options | SW_TRACER_NOTING);
		return;
	}
	if (tracer->trail)
		tracer->trail->rest--;
	sw_run_hot(tracer, options);
}

/* With 32 bits it spills so much that it must be off the stack when the core needs the room. */
#if SW_ADDRESS_BITS > 32
#define SW_HOT_PART SW_INLINE
#else
#define SW_HOT_PART static SW_NOINLINE
#endif

SW_HOT_PART void sw_run_hot_part(struct sw_tracer *tracer, unsigned options)
{
	if (options & SW_TRACER_DETAILED)
		sw_run_hot_with_or_without_notes(tracer, SW_TRACER_CHECKED | SW_TRACER_DETAILED);
	else if (options & SW_TRACER_CHECKED)
		sw_run_hot_with_or_without_notes(tracer, SW_TRACER_CHECKED);
	else
		sw_run_hot_with_or_without_notes(tracer, 0);
}

SW_INLINE void sw_tracer_place(struct sw_tracer *tracer, struct sw_origin origin)
{
	if (origin.context) {
		const sw_addr context = sw_address(&origin.context->uc_mcontext);

		tracer->pc = sw_load(context + SW_CONTEXT_PC);
		tracer->sp = sw_load(context + SW_CONTEXT_SP);
		tracer->fp = sw_load(context + SW_CONTEXT_FP);
		tracer->context = (uintptr_t)context;
	} else {
		tracer->pc = origin.caller->pc;
		tracer->sp = sw_address(origin.caller + 1);
		tracer->fp = origin.caller->fp;
	}
}

SW_INLINE void sw_tracer_init(struct sw_tracer *tracer, struct sw_origin origin, unsigned options)
{
	const sw_addr real_sp = sw_address(origin.caller);
	const struct sw_range own = sw_own_stack(real_sp);
	struct sw_trail *trail = sw_thread_stack.trail;

	tracer->trail = own.size && sw_trail_take(trail, own.start + own.size) ? trail : NULL;
	tracer->joint = tracer->trail ? sw_trail_find_joint(trail, real_sp) : SW_TRAIL_END;
	sw_tracer_place(tracer, origin);
	tracer->is_detailed = options & SW_TRACER_DETAILED;
	/* Where nobody sees the method, the hot loop may take the first frame too. */
	tracer->mark = (tracer->is_detailed ? SW_METHOD_REGISTERS : SW_METHOD_TABLE) |
		       (origin.context ? SW_MARK_EXACT_PC : 0);
	tracer->stop = tracer->descents = tracer->objects_met = 0;
	tracer->keys = SW_NEVER_UNLOADED_KEYS;
	if (options & SW_TRACER_CHECKED)
		tracer->stack = SW_LIKELY(own.size) ? own : sw_find_stack(real_sp, true);
	else
		tracer->stack = (struct sw_range){ 0, UINTPTR_MAX };
}

SW_INLINE struct sw_outcome sw_run_tracer(struct sw_origin origin, void *output, int max,
					  unsigned options)
{
	struct sw_tracer tracer;

	if (max <= 0)
		return (struct sw_outcome){ 0, SW_STOP_DEPTH };
	sw_tracer_init(&tracer, origin, options);
	tracer.output = output;
	tracer.count = 0;
	tracer.max = (size_t)max;
	while (!tracer.stop) {
		if (tracer.mark == SW_METHOD_TABLE)
			sw_run_hot_part(&tracer, options);
		if (tracer.stop || sw_tracer_is_full(&tracer))
			break;
		sw_tracer_step(&tracer);
	}
	if (tracer.trail)
		sw_trail_return(tracer.trail);
	/* Cached steps keep only sp and fp, and a rare frame needs another register. */
	if (SW_UNLIKELY(tracer.stop == SW_STOP_LOST_REGISTER))
		sw_tracer_with_core(&tracer, origin);
	return (struct sw_outcome){ (int)tracer.count, tracer.stop ? tracer.stop : SW_STOP_DEPTH };
}

#endif
