/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A thread's trail is its last whole stack, which the next one mostly shares. A rule depends only
 * on its pc, so if a walk comes to a frame of the trail, and the return addresses outside that
 * frame are still in their places, the rest of the stack is the trail's. Those places are known, so
 * reading them needs no rule, and no load waits for another.
 */
#ifndef SW_LIB_WALK_LAST_STACK_H
#define SW_LIB_WALK_LAST_STACK_H

#include "lib/process/memory.h"
#include "lib/walk/tracer.h"

#define SW_TRAIL_FRAMES 128U
#define SW_TRAIL_RUNS 8
/* A walk adds at most this many frames, out of the last steps that it took. */
#define SW_TRAIL_GROWTH 8U
#define SW_TRAIL_STEPS 32U

/* Frames are from the end of the arrays down, the outermost last. The steps are a ring. */
#define SW_TRAIL_END (SW_TRAIL_GROWTH + SW_TRAIL_FRAMES)
#define SW_TRAIL_RING (SW_TRAIL_END + SW_TRAIL_GROWTH)
#define SW_TRAIL_SIZE (SW_TRAIL_RING + SW_TRAIL_STEPS)

struct sw_trail {
	_Alignas(64) bool is_taken;
	sw_u8 run_count, link_count;
	sw_u8 last_joint;
	sw_u8 waste; /* walks in a row that shared little, and no more than the one before */
	sw_u8 rest;  /* walks that will not take notes, because of that */
	sw_addr top; /* of the stack */

	/* A frame's pc; where it keeps its caller's, 0 beyond the innermost; and its last word. */
	uintptr_t pcs[SW_TRAIL_SIZE], slots[SW_TRAIL_SIZE];
#if SW_SAVES_RETURN_BITS
	uintptr_t last_words[SW_TRAIL_SIZE];
#endif
	sw_entry rules[SW_TRAIL_STEPS];

	/* Code that can go away: from frame `outermost` in to the next run, it has these keys. */
	struct sw_trail_run {
		struct sw_keys keys;
		unsigned outermost;
	} runs[SW_TRAIL_RUNS];

	/* A frame that is found by its fp, and the inner one that saved that value; 0 if none did.
	 */
	struct sw_trail_link {
		uintptr_t fp, slot;
		unsigned user, saver;
	} links[SW_TRAIL_FRAMES];
};

/* The trail that a new thread is to use. */
struct sw_trail *sw_trail_assign(void);

/*
 * At the joint: are the saved frame pointers and the code outside it unchanged too? If not, the
 * joint moves outwards.
 */
bool sw_trail_confirm(struct sw_tracer *tracer);

/* Notes the links and runs of the `count` steps before the joint. Returns how many it could. */
unsigned sw_trail_note_needs(struct sw_tracer *tracer, unsigned count);

/* Makes the tracer's next frame, the outermost, the whole trail and the joint. False if it cannot.
 */
bool sw_trail_restart(struct sw_tracer *tracer, sw_entry rule);

/* False if a walk that this one interrupted has it, or another thread. Nobody waits. */
SW_INLINE bool sw_trail_take(struct sw_trail *trail, sw_addr top)
{
	if (__atomic_test_and_set(&trail->is_taken, __ATOMIC_ACQUIRE))
		return false;
	if (SW_UNLIKELY(trail->top != top)) {
		trail->top = top;
		trail->slots[SW_TRAIL_END - 2] = 0;
	}
	return true;
}

SW_INLINE void sw_trail_return(struct sw_trail *trail)
{
	__atomic_clear(&trail->is_taken, __ATOMIC_RELEASE);
}

SW_INLINE sw_addr sw_trail_last_word(const struct sw_trail *trail, size_t frame)
{
#if SW_SAVES_RETURN_BITS
	return trail->last_words[frame];
#else
	return trail->slots[frame];
#endif
}

/*
 * The joint: the innermost frame whose pc is still on the stack, with all those outside it; or
 * SW_TRAIL_END. It reads nothing below `sp`.
 */
SW_INLINE size_t sw_trail_find_joint(const struct sw_trail *trail, sw_addr sp)
{
	size_t frame = SW_TRAIL_END - 1;

#pragma GCC unroll 4
	for (; frame >= SW_TRAIL_GROWTH; frame--)
		if (trail->slots[frame - 1] < sp ||
		    sw_without_signature(sw_load(trail->slots[frame - 1])) != trail->pcs[frame])
			break;
	return frame + 1;
}

SW_INLINE bool sw_trail_is_joined(struct sw_tracer *tracer)
{
	const struct sw_trail *trail = tracer->trail;

	if (SW_UNLIKELY(trail->pcs[tracer->joint] != tracer->pc ||
			sw_trail_last_word(trail, tracer->joint - 1) + SW_WORD_SIZE !=
				tracer->sp)) {
		tracer->joint++;
		return false;
	}
	return !(trail->run_count | trail->link_count) || sw_trail_confirm(tracer);
}

/* The step from the frame at this depth. */
SW_INLINE void sw_trail_note_step(struct sw_trail *trail, size_t depth, sw_addr pc, sw_entry rule,
				  sw_addr slot, sw_addr last_word)
{
	const size_t step = depth % SW_TRAIL_STEPS;

	trail->rules[step] = rule;
	trail->pcs[SW_TRAIL_RING + step] = (uintptr_t)pc;
	trail->slots[SW_TRAIL_RING + step] = (uintptr_t)slot;
#if SW_SAVES_RETURN_BITS
	trail->last_words[SW_TRAIL_RING + step] = (uintptr_t)last_word;
#else
	(void)last_word;
#endif
}

/* Where stacks do not recur, or are cut short before the joint, notes only cost time. */
SW_INLINE void sw_trail_judge(struct sw_trail *trail, size_t joint, size_t steps)
{
	enum { MANY_STEPS = 2 * SW_TRAIL_GROWTH, MAX_WASTE = 4, REST = 100 };

	if (SW_LIKELY(steps <= MANY_STEPS) || joint < trail->last_joint) {
		trail->waste = 0;
	} else if (++trail->waste == MAX_WASTE) {
		trail->waste = 0;
		trail->rest = REST;
	}
	trail->last_joint = (sw_u8)joint;
}

/* A fixed amount, which takes no branch. What lands beyond the innermost frame is never read. */
SW_INLINE void sw_trail_move_steps(uintptr_t *array, size_t joint, size_t depth)
{
	const size_t ring_end = (depth - 1) % SW_TRAIL_STEPS + 1;

	if (SW_UNLIKELY(depth > SW_TRAIL_STEPS)) /* the steps may wrap around */
		__builtin_memcpy(array + SW_TRAIL_RING - SW_TRAIL_GROWTH,
				 array + SW_TRAIL_SIZE - SW_TRAIL_GROWTH,
				 SW_TRAIL_GROWTH * sizeof(*array));
	__builtin_memcpy(array + joint - SW_TRAIL_GROWTH,
			 array + SW_TRAIL_RING + ring_end - SW_TRAIL_GROWTH,
			 SW_TRAIL_GROWTH * sizeof(*array));
}

/* Replaces the frames inside the joint by the last steps. `all_rules` has the bits of all theirs.
 */
SW_INLINE void sw_trail_extend(struct sw_tracer *tracer, size_t steps, sw_entry all_rules)
{
	struct sw_trail *trail = tracer->trail;
	const size_t joint = tracer->joint;
	size_t count = steps < SW_TRAIL_GROWTH ? steps : SW_TRAIL_GROWTH;

	count = count < joint - SW_TRAIL_GROWTH ? count : joint - SW_TRAIL_GROWTH;
	sw_trail_move_steps(trail->pcs, joint, tracer->count);
	sw_trail_move_steps(trail->slots, joint, tracer->count);
#if SW_SAVES_RETURN_BITS
	sw_trail_move_steps(trail->last_words, joint, tracer->count);
#endif
	if ((all_rules & SW_ENTRY_FROM_FP) | tracer->objects_met | trail->run_count |
	    trail->link_count)
		count = sw_trail_note_needs(tracer, (unsigned)count);
	trail->slots[joint - count - 1] = 0;
	sw_trail_judge(trail, joint, steps);
}

#endif
