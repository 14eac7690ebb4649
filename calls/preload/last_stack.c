/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/last_stack.h"

#include "calls/preload/nodes.h"
#include "lib/process/memory.h"
#include "lib/process/stacks.h"

#define MAX_SIGNALS 16 /* signal frames in one stack; with more, the library walks it */
#define FIRST_DEPTH 128U
#define MAX_DEPTH (1U << 20)
#define MAX_WORDS_PER_FRAME 3 /* a signal frame's pc, sp and fp */
/* A signal handler that interrupts this code needs one of its own. */
#define LAST_STACKS 4

struct word {
	sw_addr address, value;
};

struct known_frame {
	sw_u64 frame;
	sw_addr sp, fp;
	sw_u32 node;
	sw_u32 words : 31;   /* how many remembered words lead from here to the end */
	sw_u32 needs_fp : 1; /* following those words also takes this frame's fp */
};

struct new_frame {
	const struct sw_calls_site *site;
	sw_addr sp, fp;
};

_Static_assert(sizeof(struct stapwind_frame) <= sizeof(struct new_frame),
	       "the library's walk borrows the room of the fresh frames");

struct last_stack {
	bool is_taken;
	sw_u32 depth, capacity;
	struct known_frame *known; /* known[0] is a root, and the innermost is known[depth] */
	struct word *words;
	struct new_frame *fresh; /* innermost first */
};

enum outcome { NUMBERED, NEEDS_ROOM, NEEDS_LIBRARY };

static __thread struct last_stack last_stacks[LAST_STACKS]
	__attribute__((__tls_model__("initial-exec")));

static size_t storage_size(sw_u32 capacity)
{
	return (capacity + 1) * (sizeof(struct known_frame) + sizeof(struct new_frame) +
				 MAX_WORDS_PER_FRAME * sizeof(struct word));
}

static void release(struct last_stack *last)
{
	if (last->known)
		sw_unmap(last->known, storage_size(last->capacity));
	last->known = NULL;
	last->capacity = last->depth = 0;
}

static SW_NOINLINE bool grow(struct last_stack *last)
{
	sw_u32 capacity = last->capacity ? 2 * last->capacity : FIRST_DEPTH;
	struct known_frame *storage =
		capacity <= MAX_DEPTH ? sw_map_zeroes(storage_size(capacity)) : NULL;

	if (!storage)
		return false;
	release(last);
	last->capacity = capacity;
	last->known = storage;
	last->fresh = (struct new_frame *)(storage + capacity + 1);
	last->words = (struct word *)(last->fresh + capacity + 1);
	return true;
}

static bool take(struct last_stack *last)
{
	if (last->is_taken)
		return false;
	last->is_taken = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return true;
}

static void give_back(struct last_stack *last)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	last->is_taken = false;
}

void sw_calls_drop_last_stacks(void)
{
	for (struct last_stack *last = last_stacks; last < last_stacks + LAST_STACKS; last++) {
		take(last);
		release(last);
		give_back(last);
	}
}

/* The library's whole walk, for a stack with a new site or an unusual one. */
static SW_NOINLINE enum outcome number_with_library(struct last_stack *last, sw_addr pc,
						    sw_u32 *node)
{
	struct stapwind_frame *frames = (struct stapwind_frame *)last->fresh;
	enum stapwind_stop stop;
	int count = stapwind_walk(NULL, frames, (int)last->capacity, 0, &stop), first = 0;

	if (stop == STAPWIND_STOP_DEPTH)
		return NEEDS_ROOM;
	while (first < count && (uintptr_t)frames[first].pc != pc)
		first++;
	*node = first == count ? 0 : stop == STAPWIND_STOP_COMPLETE ? SW_CALLS_WHOLE : SW_CALLS_CUT;
	for (int i = count - 1; *node && i >= first; i--)
		*node = (uintptr_t)frames[i].pc > SW_CALLS_ADDRESS_MASK
				? SW_CALLS_CUT
				: sw_calls_child(*node,
						 sw_calls_learn_site(frames, i, count, stop));
	return NUMBERED;
}

static SW_NOINLINE bool probe(struct sw_range *readable, sw_addr address)
{
	sw_addr value;

	*readable = sw_find_stack(address, false);
	if (sw_range_has(*readable, address, SW_WORD_SIZE))
		return true;
	*readable = (struct sw_range){ address & -SW_PAGE_SIZE, SW_PAGE_SIZE };
	return sw_copy_safely(&value, address, sizeof(value));
}

SW_INLINE sw_bool read_word(void *reader, sw_addr base, sw_addr offset, sw_addr *value)
{
	struct sw_range *readable = reader;
	const sw_addr address = base + offset;

	if (!SW_LIKELY(sw_range_has(*readable, address, SW_WORD_SIZE)) && !probe(readable, address))
		return false;
	*value = sw_load(address);
	return true;
}

/* From the inside out, so that each word read is one that a walk would read. */
SW_INLINE bool are_unchanged(const struct word *words, size_t count)
{
#pragma GCC unroll 4
	while (count--)
		if (SW_UNLIKELY(sw_load(words[count].address) != words[count].value))
			return false;
	return true;
}

/* Adds the first `count` fresh frames to the `depth` known ones. Returns the innermost's node. */
static sw_u32 remember(struct last_stack *last, sw_u32 depth, sw_u32 count)
{
	struct known_frame *caller = &last->known[depth];
	struct word *word = last->words + caller->words;
	bool needs_fp = caller->needs_fp;
	sw_u32 node = caller->node;

	for (; count--; caller++) {
		const struct new_frame *fresh = &last->fresh[count];
		const sw_compact_rule rule = fresh->site->rule;
		sw_addr pc = caller->frame & SW_CALLS_ADDRESS_MASK;

		node = sw_calls_child(node, sw_calls_site_frame(fresh->site));
		if (!node)
			break;
		if (rule & SW_COMPACT_ORDINARY) {
			const sw_addr slot =
				sw_calls_cfa(fresh->site, fresh->sp, fresh->fp) - SW_WORD_SIZE;
			const sw_addr fp_distance = sw_compact_fp_distance(rule, SW_NATIVE_LAYOUT);

			if (needs_fp && fp_distance)
				*word++ = (struct word){ slot - fp_distance, caller->fp };
			*word++ = (struct word){ slot, pc };
			needs_fp = (needs_fp && !fp_distance) || (rule & SW_COMPACT_FROM_FP);
		} else if (sw_compact_is(rule, SW_SPECIAL_SIGRETURN)) {
			const sw_addr context = fresh->sp + offsetof(ucontext_t, uc_mcontext);

			if (needs_fp)
				*word++ = (struct word){ context + SW_CONTEXT_FP, caller->fp };
			*word++ = (struct word){ context + SW_CONTEXT_SP, caller->sp };
			*word++ = (struct word){ context + SW_CONTEXT_PC, pc };
			needs_fp = false;
		}
		caller[1] = (struct known_frame){ .frame = fresh->site->frame,
						  .sp = fresh->sp,
						  .fp = fresh->fp,
						  .node = node,
						  .words = (sw_u32)(word - last->words) & INT32_MAX,
						  .needs_fp = needs_fp };
	}
	last->depth = (sw_u32)(caller - last->known);
	return node;
}

/* Moves to the caller of a frame. False leaves the stack to the library. */
static bool step(struct sw_cached_frame *place, sw_compact_rule rule, struct sw_range *readable,
		 unsigned *signals)
{
	const struct sw_stepper stepper = { .layout = SW_NATIVE_LAYOUT,
					    .read = read_word,
					    .reader = readable,
					    .may_read_below_sp = true,
					    SW_NATIVE_SIGNAL_FRAME };
	const sw_addr sp = place->sp;

	if (!sw_cached_step(&stepper, place, rule, ~(sw_addr)0) || !place->pc ||
	    place->pc > SW_CALLS_ADDRESS_MASK)
		return false;
	if (rule & SW_COMPACT_ORDINARY)
		return place->sp > sp;
	place->pc |= SW_CALLS_EXACT_PC;
	return ++*signals <= MAX_SIGNALS;
}

static enum outcome number_with_last_stack(struct last_stack *last, struct sw_cached_frame place,
					   sw_u32 *node)
{
	struct sw_range readable = { (place.sp - 1) & -SW_PAGE_SIZE, SW_PAGE_SIZE };
	sw_u32 depth = last->depth, count = 0;
	unsigned signals = 0;

	for (;;) {
		const struct sw_calls_site *site = sw_calls_site(place.pc);
		const struct known_frame *known;

		if (depth + count >= last->capacity)
			return NEEDS_ROOM;
		if (!site)
			return NEEDS_LIBRARY;
		while (depth && last->known[depth].sp < place.sp)
			depth--;
		known = &last->known[depth];
		if (known->frame == site->frame && known->sp == place.sp &&
		    (!known->needs_fp || known->fp == place.fp)) {
			if (are_unchanged(last->words, known->words))
				break;
			depth = 0;
		}
		last->fresh[count++] = (struct new_frame){ site, place.sp, place.fp };
		if (sw_compact_is(site->rule, SW_SPECIAL_END) ||
		    sw_compact_is(site->rule, SW_SPECIAL_NO_DATA)) {
			last->known->node = sw_compact_is(site->rule, SW_SPECIAL_END)
						    ? SW_CALLS_WHOLE
						    : SW_CALLS_CUT;
			depth = 0;
			break;
		}
		if (!step(&place, site->rule, &readable, &signals))
			return NEEDS_LIBRARY;
	}
	*node = remember(last, depth, count);
	return NUMBERED;
}

static sw_u32 number(struct last_stack *last, const struct sw_cached_frame *place)
{
	sw_u32 node = 0;

	do {
		enum outcome outcome = number_with_last_stack(last, *place, &node);

		if (SW_UNLIKELY(outcome == NEEDS_LIBRARY))
			outcome = number_with_library(last, place->pc, &node);
		if (SW_LIKELY(outcome == NUMBERED))
			return node;
	} while (grow(last));
	return 0;
}

static SW_NOINLINE sw_u32 number_without_last_stack(const struct sw_cached_frame *place)
{
	struct last_stack last = { 0 };
	sw_u32 node = number(&last, place);

	release(&last);
	return node;
}

sw_u32 sw_calls_number(const struct sw_cached_frame *place)
{
	for (struct last_stack *last = last_stacks; last < last_stacks + LAST_STACKS; last++)
		if (SW_LIKELY(take(last))) {
			sw_u32 node = number(last, place);

			give_back(last);
			return node;
		}
	return number_without_last_stack(place);
}
