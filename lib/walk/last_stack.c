/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/last_stack.h"
#include "lib/walk/rules.h"

/* Threads take them in turn and never give them back. Two that share one only slow each other. */
static struct sw_last_stack pool[256];

__thread struct sw_last_stack *sw_own_last_stack __attribute__((__tls_model__("initial-exec")));

struct sw_last_stack *sw_last_stack_assign(void)
{
	static unsigned threads;

	sw_own_last_stack =
		&pool[__atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % SW_COUNT(pool)];
	return sw_own_last_stack;
}

static bool has_same_frame_pointers(struct sw_backtrace *backtrace)
{
	const struct sw_last_stack *last = backtrace->last;
	const size_t match = backtrace->match;

	for (const struct sw_fp_need *need = last->fps;
	     need < last->fps + last->fp_count && need->user >= match; need++)
		if ((need->saver < match ? backtrace->frame.fp : sw_load(need->slot)) != need->fp) {
			backtrace->match = need->user + 1;
			return false;
		}
	return true;
}

/* From the inside out, so that the loader is asked only about code that is on the stack. */
static bool has_same_code(struct sw_backtrace *backtrace)
{
	const struct sw_last_stack *last = backtrace->last;

	for (unsigned i = last->code_count; i--;) {
		const struct sw_code_need *need = &last->codes[i];

		if (need->outermost >= backtrace->match &&
		    (!sw_choose_keys(backtrace, last->pcs[need->outermost]) ||
		     backtrace->keys.bias != need->keys.bias ||
		     backtrace->keys.range.start != need->keys.range.start)) {
			backtrace->match = need->outermost + 1;
			return false;
		}
	}
	return true;
}

bool sw_last_stack_confirm(struct sw_backtrace *backtrace)
{
	return has_same_frame_pointers(backtrace) && has_same_code(backtrace);
}

static bool record_code(struct sw_backtrace *backtrace, unsigned frame, sw_compact_rule rule)
{
	struct sw_last_stack *last = backtrace->last;
	struct sw_code_need *need = last->codes + last->code_count;
	const sw_addr pc = last->pcs[frame];
	const sw_u64 bias = sw_entry_bias(rule, pc);

	if (last->code_count && need[-1].keys.bias == bias && sw_keys_cover(&need[-1].keys, pc - 1))
		return true;
	if (last->code_count == SW_LAST_STACK_OBJECTS || !sw_choose_keys(backtrace, pc) ||
	    backtrace->keys.bias != bias)
		return false;
	*need = (struct sw_code_need){ backtrace->keys, frame };
	last->code_count++;
	return true;
}

static void record_frame_pointer(struct sw_last_stack *last, unsigned frame, sw_compact_rule rule)
{
	struct sw_fp_need *need = last->fps + last->fp_count;

	if (last->fp_count && !need[-1].saver && (rule & sw_compact_fp_mask(SW_NATIVE_LAYOUT))) {
		need[-1].saver = frame;
		need[-1].slot = (uintptr_t)(last->slots[frame] -
					    sw_compact_fp_distance(rule, SW_NATIVE_LAYOUT));
	}
	if (rule & SW_COMPACT_FROM_FP) {
		*need = (struct sw_fp_need){ .fp = (uintptr_t)sw_last_stack_last_word(last, frame) -
						   (sw_u16)rule,
					     .user = frame };
		last->fp_count++;
	}
}

static void forget_needs_inside(struct sw_last_stack *last, size_t match)
{
	while (last->code_count && last->codes[last->code_count - 1].outermost < match)
		last->code_count--;
	while (last->fp_count && last->fps[last->fp_count - 1].user < match)
		last->fp_count--;
	if (last->fp_count && last->fps[last->fp_count - 1].saver < match)
		last->fps[last->fp_count - 1].saver = 0;
}

unsigned sw_last_stack_record_needs(struct sw_backtrace *backtrace, unsigned count)
{
	forget_needs_inside(backtrace->last, backtrace->match);
	for (unsigned i = 1; i <= count; i++) {
		const sw_compact_rule rule =
			backtrace->last->rules[(backtrace->count - i) % SW_LAST_STACK_STEPS];
		const unsigned frame = (unsigned)backtrace->match - i;

		if (!sw_entry_is_never_unloaded(rule) && !record_code(backtrace, frame, rule))
			return i - 1;
		record_frame_pointer(backtrace->last, frame, rule);
	}
	return count;
}

bool sw_last_stack_restart(struct sw_backtrace *backtrace, sw_compact_rule rule)
{
	struct sw_last_stack *last = backtrace->last;

	last->code_count = last->fp_count = 0;
	last->pcs[SW_LAST_STACK_END - 1] = (uintptr_t)backtrace->frame.pc;
	last->slots[SW_LAST_STACK_END - 2] = 0;
	backtrace->match = SW_LAST_STACK_END - 1;
	/* A signal frame may have led to another stack. */
	return backtrace->frame.sp <= last->top &&
	       (sw_entry_is_never_unloaded(rule) ||
		record_code(backtrace, SW_LAST_STACK_END - 1, rule));
}
