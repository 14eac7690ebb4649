/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A thread remembers its last whole stack, because the next one mostly has the same outer frames. A
 * rule depends only on its pc. So if a walk comes to a frame of the last stack, and the return
 * addresses beyond it are still where they were, the rest of the stack can be copied. That frame is
 * called the match. Checking those words needs no rule, and no load has to wait for another.
 *
 * The copied frames may have two more needs, which are checked too: a saved frame pointer must have
 * the same value, and code that can be unloaded must still be the same object.
 */
#ifndef SW_LIB_WALK_LAST_STACK_H
#define SW_LIB_WALK_LAST_STACK_H

#include "lib/process/memory.h"
#include "lib/walk/state.h"

#define SW_LAST_STACK_FRAMES 128U
#define SW_LAST_STACK_OBJECTS 8
/* A walk adds at most this many frames, out of the last steps that it took. */
#define SW_LAST_STACK_GROWTH 8U
#define SW_LAST_STACK_STEPS 32U

/* In each array the frames end at END, the outermost last. A ring of recent steps follows them. */
#define SW_LAST_STACK_END (SW_LAST_STACK_GROWTH + SW_LAST_STACK_FRAMES)
#define SW_LAST_STACK_RING (SW_LAST_STACK_END + SW_LAST_STACK_GROWTH)
#define SW_LAST_STACK_SIZE (SW_LAST_STACK_RING + SW_LAST_STACK_STEPS)

struct sw_last_stack {
	_Alignas(64) bool is_taken;
	sw_u8 code_count, fp_count;
	sw_u8 last_match;
	sw_u8 poor_walks; /* in a row, that shared few frames and no more than the one before */
	sw_u8 pause;	  /* walks that will not be recorded, because of that */
	sw_addr top;	  /* of the stack */

	/* Each frame's pc, and the slot of its caller's. A slot of 0 follows the innermost. */
	uintptr_t pcs[SW_LAST_STACK_SIZE], slots[SW_LAST_STACK_SIZE];
#if SW_HAS_LINK_REGISTER
	uintptr_t last_words[SW_LAST_STACK_SIZE];
#endif
	sw_compact_rule rules[SW_LAST_STACK_STEPS];

	/* Code that can go away: the frames from `outermost` to the next need have these keys. */
	struct sw_code_need {
		struct sw_keys keys;
		unsigned outermost;
	} codes[SW_LAST_STACK_OBJECTS];

	/* `user` is a frame whose CFA comes from fp; `saver` saved that fp, or is 0. */
	struct sw_fp_need {
		uintptr_t fp, slot;
		unsigned user, saver;
	} fps[SW_LAST_STACK_FRAMES];
};

extern __thread struct sw_last_stack *sw_own_last_stack
	__attribute__((__tls_model__("initial-exec"), __visibility__("hidden")));

/* Sets sw_own_last_stack, and returns it. */
struct sw_last_stack *sw_last_stack_assign(void);

/*
 * At the match: are the saved frame pointers and the code outside it unchanged too? If not, the
 * match moves outwards.
 */
bool sw_last_stack_confirm(struct sw_backtrace *backtrace);

/* Records the needs of the `count` steps before the match. Returns how many it could. */
unsigned sw_last_stack_record_needs(struct sw_backtrace *backtrace, unsigned count);

/* Starts anew with the next frame, which is the outermost, as the match. False if it cannot. */
bool sw_last_stack_restart(struct sw_backtrace *backtrace, sw_compact_rule rule);

/* Null if it is in use, by another thread or by a walk that this one interrupted. Nobody waits. */
SW_INLINE struct sw_last_stack *sw_last_stack_take(sw_addr top)
{
	struct sw_last_stack *last =
		SW_LIKELY(sw_own_last_stack) ? sw_own_last_stack : sw_last_stack_assign();

	if (__atomic_test_and_set(&last->is_taken, __ATOMIC_ACQUIRE))
		return NULL;
	if (SW_UNLIKELY(last->top != top)) {
		last->top = top;
		last->slots[SW_LAST_STACK_END - 2] = 0;
	}
	return last;
}

SW_INLINE void sw_last_stack_release(struct sw_last_stack *last)
{
	__atomic_clear(&last->is_taken, __ATOMIC_RELEASE);
}

SW_INLINE sw_addr sw_last_stack_last_word(const struct sw_last_stack *last, size_t frame)
{
#if SW_HAS_LINK_REGISTER
	return last->last_words[frame];
#else
	return last->slots[frame];
#endif
}

/*
 * The match: the innermost frame whose pc is still on the stack, with all those outside it; or
 * SW_LAST_STACK_END. It reads nothing below `sp`.
 */
SW_INLINE size_t sw_last_stack_find_match(const struct sw_last_stack *last, sw_addr sp)
{
	size_t frame = SW_LAST_STACK_END - 1;

#pragma GCC unroll 4
	for (; frame >= SW_LAST_STACK_GROWTH; frame--)
		if (last->slots[frame - 1] < sp ||
		    sw_without_signature(sw_load(last->slots[frame - 1])) != last->pcs[frame])
			break;
	return frame + 1;
}

SW_INLINE bool sw_last_stack_matches(struct sw_backtrace *backtrace)
{
	const struct sw_last_stack *last = backtrace->last;

	if (SW_UNLIKELY(last->pcs[backtrace->match] != backtrace->frame.pc ||
			sw_last_stack_last_word(last, backtrace->match - 1) + SW_WORD_SIZE !=
				backtrace->frame.sp)) {
		backtrace->match++;
		return false;
	}
	return !(last->code_count | last->fp_count) || sw_last_stack_confirm(backtrace);
}

/* The step from the frame at this depth. */
SW_INLINE void sw_last_stack_record_step(struct sw_last_stack *last, size_t depth, sw_addr pc,
					 sw_compact_rule rule, sw_addr slot, sw_addr last_word)
{
	const size_t step = depth % SW_LAST_STACK_STEPS;

	last->rules[step] = rule;
	last->pcs[SW_LAST_STACK_RING + step] = (uintptr_t)pc;
	last->slots[SW_LAST_STACK_RING + step] = (uintptr_t)slot;
#if SW_HAS_LINK_REGISTER
	last->last_words[SW_LAST_STACK_RING + step] = (uintptr_t)last_word;
#else
	(void)last_word;
#endif
}

/* Pauses recording where it only costs time: stacks do not recur, or end before the match. */
SW_INLINE void sw_last_stack_rate(struct sw_last_stack *last, size_t match, size_t steps)
{
	enum { MANY_STEPS = 2 * SW_LAST_STACK_GROWTH, MAX_POOR_WALKS = 4, PAUSE = 100 };

	if (SW_LIKELY(steps <= MANY_STEPS) || match < last->last_match) {
		last->poor_walks = 0;
	} else if (++last->poor_walks == MAX_POOR_WALKS) {
		last->poor_walks = 0;
		last->pause = PAUSE;
	}
	last->last_match = (sw_u8)match;
}

/* Copies a fixed amount, to need no branch. Entries past the innermost frame are never read. */
SW_INLINE void sw_last_stack_move_steps(uintptr_t *array, size_t match, size_t depth)
{
	const size_t ring_end = (depth - 1) % SW_LAST_STACK_STEPS + 1;

	if (SW_UNLIKELY(depth > SW_LAST_STACK_STEPS)) /* the steps may wrap around */
		__builtin_memcpy(array + SW_LAST_STACK_RING - SW_LAST_STACK_GROWTH,
				 array + SW_LAST_STACK_SIZE - SW_LAST_STACK_GROWTH,
				 SW_LAST_STACK_GROWTH * sizeof(*array));
	__builtin_memcpy(array + match - SW_LAST_STACK_GROWTH,
			 array + SW_LAST_STACK_RING + ring_end - SW_LAST_STACK_GROWTH,
			 SW_LAST_STACK_GROWTH * sizeof(*array));
}

/* Replaces the frames inside the match by the last steps. `all_rules` is their rules, or-ed. */
SW_INLINE void sw_last_stack_extend(struct sw_backtrace *backtrace, size_t steps,
				    sw_compact_rule all_rules)
{
	struct sw_last_stack *last = backtrace->last;
	const size_t match = backtrace->match;
	size_t count = steps < SW_LAST_STACK_GROWTH ? steps : SW_LAST_STACK_GROWTH;

	count = count < match - SW_LAST_STACK_GROWTH ? count : match - SW_LAST_STACK_GROWTH;
	sw_last_stack_move_steps(last->pcs, match, backtrace->count);
	sw_last_stack_move_steps(last->slots, match, backtrace->count);
#if SW_HAS_LINK_REGISTER
	sw_last_stack_move_steps(last->last_words, match, backtrace->count);
#endif
	if ((all_rules & SW_COMPACT_FROM_FP) | backtrace->objects_met | last->code_count |
	    last->fp_count)
		count = sw_last_stack_record_needs(backtrace, (unsigned)count);
	last->slots[match - count - 1] = 0;
	sw_last_stack_rate(last, match, steps);
}

#endif
