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
static __thread sw_u16 sw_hints[SW_HINTS] __attribute__((__tls_model__("initial-exec")));

SW_INLINE void sw_exchange_hints(size_t depth, sw_addr pc)
{
	__builtin_prefetch(sw_cache_first_place(sw_hints[(depth + SW_HINT_LEAD) % SW_HINTS]));
	sw_hints[depth % SW_HINTS] = (sw_u16)pc;
}

SW_INLINE bool sw_is_usual(const struct sw_tracer *tracer, sw_entry first, sw_addr pc)
{
	return sw_entry_is_plain_first(first, pc + tracer->keys.bias) &&
	       pc - tracer->keys.range.start < tracer->keys.range.size;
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
	if (sw_is_usual(tracer, first & ~(sw_entry)SW_ENTRY_SPECIAL, pc))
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
 * Its speed is the latency from one return address to the next: a mask, the entry's load, a select
 * and the stack's load. The checks are beside that chain, and no branch depends on the frame.
 */
SW_INLINE void sw_run_hot(struct sw_tracer *tracer, bool is_checked, bool is_detailed)
{
	sw_addr pc = tracer->pc, sp = tracer->sp, fp = tracer->fp;
	const sw_addr last_word = tracer->stack.start + tracer->stack.size - SW_WORD_SIZE;
	size_t count = tracer->count;
	void *const output = tracer->output;

	if (is_checked && !sw_range_has(tracer->stack, sp, SW_WORD_SIZE))
		return;
	do {
		sw_entry rule = __atomic_load_n(sw_cache_first_place(pc), __ATOMIC_RELAXED);
		sw_addr base, slot, fp_slot;

		sw_exchange_hints(count, pc);
		if (SW_UNLIKELY(!sw_is_usual(tracer, rule, pc))) {
			rule = sw_unusual_rule(tracer, rule, pc);
			if (sw_is_last_frame(rule, is_detailed)) {
				sw_hot_report(output, count++, pc, is_detailed);
				tracer->stop = SW_STOP_COMPLETE;
			}
			if (!(rule & SW_ENTRY_PLAIN))
				break;
		}
		base = sw_entry_base(rule, sp, fp);
		slot = sw_entry_return_slot(rule, base);
		fp_slot = sw_entry_fp_slot(rule, slot);
		/* Signed, since a junk fp near 0 puts fp_slot below that. */
		if (is_checked && SW_UNLIKELY(slot > last_word || (sw_s64)fp_slot < (sw_s64)sp))
			break;
		sw_hot_report(output, count++, pc, is_detailed);
		pc = sw_load_indexed(base, (sw_u16)rule);
		fp = sw_select(rule, SW_ENTRY_SAVES_FP, sw_load(fp_slot), fp);
		sp = slot + SW_WORD_SIZE;
	} while (count != tracer->max);
	tracer->pc = pc;
	tracer->sp = sp;
	tracer->fp = fp;
	tracer->count = count;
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
	tracer->stack = options & SW_TRACER_CHECKED ? sw_stack_in_use(caller_sp) : everything;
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
