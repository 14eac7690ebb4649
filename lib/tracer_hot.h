/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The whole walk and its hot loop, as a template: with checks or without, in detail or not. */
#ifndef SW_LIB_TRACER_HOT_H
#define SW_LIB_TRACER_HOT_H

#include "lib/memory.h"
#include "lib/objects.h"
#include "lib/stacks.h"
#include "lib/tracer.h"

enum sw_tracer_option { SW_TRACER_CHECKED = 1, SW_TRACER_DETAILED = 2 };

SW_INLINE void sw_hot_report(void *output, size_t index, sw_addr pc, bool is_detailed)
{
	if (is_detailed)
		((struct stapwind_frame *)output)[index] =
			(struct stapwind_frame){ .pc = (void *)pc,
						 .method = STAPWIND_METHOD_TABLE };
	else
		((void **)output)[index] = (void *)pc;
}

/*
 * In a real program the cache's lines are cold, and a walk would wait for them one after another.
 * But a thread's stacks resemble each other, so each walk prefetches what the last one needed a few
 * frames further on. Nothing depends on these being right.
 */
#define SW_HINTS 64
#define SW_HINT_LEAD 4
#define SW_STACK_LEAD 256 /* bytes: the outer frames are cold too */
static __thread sw_u32 sw_hints[SW_HINTS + SW_HINT_LEAD]
	__attribute__((__tls_model__("initial-exec")));

/* What is in the first place of the frame at this depth. */
SW_INLINE sw_entry sw_fetch_first(sw_addr pc, size_t depth)
{
	const sw_u64 index = pc & SW_KEY_INDEX;
	sw_entry first = __atomic_load_n(sw_cache_first_place(index), __ATOMIC_RELAXED);

	__builtin_prefetch(sw_cache_first_place(sw_hints[depth % SW_HINTS + SW_HINT_LEAD]));
	sw_hints[depth % SW_HINTS] = (sw_u32)index;
	return first;
}

SW_INLINE bool sw_is_usual(const struct sw_keys *keys, sw_entry first, sw_addr pc)
{
	return SW_LIKELY(sw_entry_is_plain_first(first, pc + keys->bias)) &&
	       SW_LIKELY(pc - keys->range.start < keys->range.size);
}

/*
 * Mostly the entry is right, and the walk has come to its end or to another object. Keeping that
 * entry lets the CPU run ahead while the loader is being asked.
 */
SW_INLINE sw_entry sw_unusual_rule(struct sw_tracer *tracer, sw_entry first, sw_addr pc)
{
	if (sw_entry_is_lasting(first))
		tracer->keys = SW_LASTING_KEYS;
	else if (first)
		sw_tracer_choose_keys(tracer, pc, 0);
	if (sw_is_usual(&tracer->keys, first & ~(sw_entry)SW_ENTRY_SPECIAL, pc))
		return first;
	return sw_tracer_find_rule(tracer, pc, 0);
}

SW_INLINE bool sw_is_last_frame(sw_entry rule, bool is_detailed)
{
	/* A coroutine's last frame has a flag, which the hot loop does not write. */
	return sw_entry_is(rule, SW_SPECIAL_END) ||
	       (!is_detailed && sw_entry_is(rule, SW_SPECIAL_COROUTINE_END));
}

/*
 * The hot loop. It starts with a plain rule, and returns false if the hot path can go no further;
 * else the next frame is unusual, and *rule is what its first place holds.
 *
 * Its speed is the latency from one return address to the next: a mask, the entry's load, a select
 * and the stack's load. The checks are beside that chain, and no branch depends on the frame.
 */
SW_INLINE bool sw_take_usual_steps(struct sw_tracer *tracer, sw_entry *rule, bool is_checked,
				   bool is_detailed)
{
	const sw_addr last_word = tracer->stack.start + tracer->stack.size - SW_WORD_SIZE;
	sw_addr pc = tracer->pc, sp = tracer->sp, fp = tracer->fp;
	void *const output = tracer->output;
	size_t count = tracer->count;
	bool goes_on = false;

	for (;;) {
		sw_addr base = sw_entry_base(*rule, sp, fp), slot = base + (sw_u16)*rule;
		sw_addr fp_slot = sw_entry_fp_slot(*rule, slot);

		/* Signed, since a junk fp near 0 puts fp_slot below that. */
		if (is_checked &&
		    (SW_UNLIKELY(slot > last_word) || SW_UNLIKELY((sw_s64)fp_slot < (sw_s64)sp)))
			break;
		sw_hot_report(output, count++, pc, is_detailed);
		pc = sw_load_sum(base, (sw_u16)*rule);
		fp = sw_select(*rule, SW_ENTRY_SAVES_FP, sw_load(fp_slot), fp);
		sp = slot + SW_WORD_SIZE;
		__builtin_prefetch((const void *)(slot + SW_STACK_LEAD));
		if (SW_UNLIKELY(count == tracer->max))
			break;
		*rule = sw_fetch_first(pc, count);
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

SW_INLINE void sw_run_hot(struct sw_tracer *tracer, bool is_checked, bool is_detailed)
{
	sw_entry rule = sw_fetch_first(tracer->pc, tracer->count);

	if (is_checked && !sw_range_has(tracer->stack, tracer->sp, SW_WORD_SIZE))
		return;
	do
		rule = sw_unusual_rule(tracer, rule, tracer->pc);
	while (sw_entry_is_small_plain(rule) &&
	       sw_take_usual_steps(tracer, &rule, is_checked, is_detailed));
	if (sw_is_last_frame(rule, is_detailed)) {
		sw_hot_report(tracer->output, tracer->count++, tracer->pc, is_detailed);
		tracer->stop = SW_STOP_COMPLETE;
	}
}

SW_INLINE void sw_tracer_init(struct sw_tracer *tracer, struct sw_origin origin, unsigned options)
{
	const struct sw_range everything = { 0, ~0ULL };
	sw_addr context = (sw_addr)origin.context, caller_sp = (sw_addr)(origin.caller + 1);

	tracer->pc = context ? sw_load(context + SW_CONTEXT_PC) : origin.caller->pc;
	tracer->sp = context ? sw_load(context + SW_CONTEXT_SP) : caller_sp;
	tracer->fp = context ? sw_load(context + SW_CONTEXT_FP) : origin.caller->fp;
	tracer->is_detailed = options & SW_TRACER_DETAILED;
	/* Where nobody sees the method, the hot loop may take the first frame too. */
	tracer->mark = (tracer->is_detailed ? SW_METHOD_REGISTERS : SW_METHOD_TABLE) |
		       (context ? SW_MARK_EXACT_PC : 0);
	tracer->stop = tracer->descents = tracer->objects_met = 0;
	tracer->keys = SW_LASTING_KEYS;
	tracer->stack =
		options & SW_TRACER_CHECKED ? sw_stack_in_use((sw_addr)origin.caller) : everything;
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
			sw_run_hot(&tracer, options & SW_TRACER_CHECKED,
				   options & SW_TRACER_DETAILED);
		if (tracer.stop || sw_tracer_is_full(&tracer))
			break;
		sw_tracer_step(&tracer);
	}
	/* Cached steps keep only sp and fp, and a rare frame needs another register. */
	if (SW_UNLIKELY(tracer.stop == SW_STOP_LOST_REGISTER))
		sw_tracer_with_core(&tracer, origin);
	return (struct sw_outcome){ (int)tracer.count, tracer.stop ? tracer.stop : SW_STOP_DEPTH };
}

#endif
