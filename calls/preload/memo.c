/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A thread remembers its last stack, and the words in memory from which the walk worked it out.
 * The next walk stops at a remembered frame if all the words beyond it are unchanged, since it
 * could only find the same again. Nothing is assumed about how the program got from one event to
 * the next, so longjmp, exceptions, coroutines and pauses in tracing need no care.
 */
#include "calls/preload/memo.h"

#include "calls/preload/nodes.h"
#include "lib/process/memory.h"
#include "lib/process/stacks.h"

#define CONTEXT(name) offsetof(ucontext_t, uc_mcontext.gregs[REG_##name])
#define MAX_SIGNALS 16 /* in one stack; the library takes any with more */
#define FIRST_DEPTH 128U
#define MAX_DEPTH (1U << 20)
#define MAX_WORDS_PER_FRAME 3 /* a signal frame's pc, sp and fp */
/* A signal handler that interrupts this code needs a memo of its own. */
#define MEMOS 4

struct word {
	sw_addr address, value;
};

struct known_frame {
	sw_u64 frame;
	sw_addr sp, fp;
	sw_u32 node;
	sw_u32 words : 31;   /* so many of the memo's words lead from here to the end */
	sw_u32 needs_fp : 1; /* this frame's fp plays a part in that */
};

struct new_frame {
	const struct sw_calls_site *site;
	sw_addr sp, fp;
};

_Static_assert(sizeof(struct stapwind_frame) <= sizeof(struct new_frame),
	       "the library's walk borrows the room of the fresh frames");

struct memo {
	bool is_taken;
	sw_u32 depth, capacity;
	struct known_frame *known; /* known[0] is a root, and the innermost is known[depth] */
	struct word *words;
	struct new_frame *fresh; /* innermost first */
};

enum outcome { NUMBERED, NEEDS_ROOM, NEEDS_LIBRARY };

static __thread struct memo memos[MEMOS] __attribute__((__tls_model__("initial-exec")));

static size_t storage_size(sw_u32 capacity)
{
	return (capacity + 1) * (sizeof(struct known_frame) + sizeof(struct new_frame) +
				 MAX_WORDS_PER_FRAME * sizeof(struct word));
}

static void release(struct memo *memo)
{
	if (memo->known)
		sw_unmap(memo->known, storage_size(memo->capacity));
	memo->known = NULL;
	memo->capacity = memo->depth = 0;
}

static SW_NOINLINE bool grow(struct memo *memo)
{
	sw_u32 capacity = memo->capacity ? 2 * memo->capacity : FIRST_DEPTH;
	struct known_frame *storage =
		capacity <= MAX_DEPTH ? sw_map_zeroes(storage_size(capacity)) : NULL;

	if (!storage)
		return false;
	release(memo);
	memo->capacity = capacity;
	memo->known = storage;
	memo->fresh = (struct new_frame *)(storage + capacity + 1);
	memo->words = (struct word *)(memo->fresh + capacity + 1);
	return true;
}

static bool take(struct memo *memo)
{
	if (memo->is_taken)
		return false;
	memo->is_taken = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return true;
}

static void give_back(struct memo *memo)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	memo->is_taken = false;
}

void sw_calls_drop_memos(void)
{
	for (struct memo *memo = memos; memo < memos + MEMOS; memo++) {
		take(memo);
		release(memo);
		give_back(memo);
	}
}

/* The library's whole walk, for a stack with a new site or an unusual one. */
static SW_NOINLINE enum outcome number_with_library(struct memo *memo, sw_addr pc, sw_u32 *node)
{
	struct stapwind_frame *frames = (struct stapwind_frame *)memo->fresh;
	enum stapwind_stop stop;
	int count = stapwind_walk(NULL, frames, (int)memo->capacity, 0, &stop), first = 0;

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

SW_INLINE bool read_word(struct sw_range *readable, sw_addr address, sw_addr *value)
{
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
static sw_u32 remember(struct memo *memo, sw_u32 depth, sw_u32 count)
{
	struct known_frame *caller = &memo->known[depth];
	struct word *word = memo->words + caller->words;
	bool needs_fp = caller->needs_fp;
	sw_u32 node = caller->node;

	for (; count--; caller++) {
		const struct new_frame *fresh = &memo->fresh[count];
		const struct sw_compact_rule rule = fresh->site->rule;
		sw_addr pc = caller->frame & SW_CALLS_ADDRESS_MASK;

		node = sw_calls_child(node, sw_calls_site_frame(fresh->site));
		if (!node)
			break;
		if (fresh->site->kind == SW_SITE_COMPACT) {
			sw_addr cfa = sw_compact_cfa(&rule, fresh->sp, fresh->fp);

			if (needs_fp && rule.fp_offset)
				*word++ =
					(struct word){ cfa + (sw_addr)rule.fp_offset, caller->fp };
			*word++ = (struct word){ cfa - SW_WORD_SIZE, pc };
			needs_fp = (needs_fp && !rule.fp_offset) || rule.kind == SW_COMPACT_FROM_FP;
		} else if (fresh->site->kind == SW_SITE_SIGRETURN) {
			if (needs_fp)
				*word++ = (struct word){ fresh->sp + CONTEXT(RBP), caller->fp };
			*word++ = (struct word){ fresh->sp + CONTEXT(RSP), caller->sp };
			*word++ = (struct word){ fresh->sp + CONTEXT(RIP), pc };
			needs_fp = false;
		}
		caller[1] = (struct known_frame){ .frame = fresh->site->frame,
						  .sp = fresh->sp,
						  .fp = fresh->fp,
						  .node = node,
						  .words = (sw_u32)(word - memo->words) & INT32_MAX,
						  .needs_fp = needs_fp };
	}
	memo->depth = (sw_u32)(caller - memo->known);
	return node;
}

/* Moves to the caller of a frame. False leaves the stack to the library. */
static bool step(struct sw_calls_place *place, const struct sw_calls_site *site,
		 struct sw_range *readable, unsigned *signals)
{
	sw_addr sp = place->sp;
	bool is_read;

	if (site->kind == SW_SITE_COMPACT) {
		place->sp = sw_compact_cfa(&site->rule, sp, place->fp);
		is_read = place->sp > sp &&
			  read_word(readable, place->sp - SW_WORD_SIZE, &place->pc) &&
			  (!site->rule.fp_offset ||
			   read_word(readable, place->sp + (sw_addr)site->rule.fp_offset,
				     &place->fp));
	} else {
		is_read = site->kind == SW_SITE_SIGRETURN && ++*signals <= MAX_SIGNALS &&
			  read_word(readable, sp + CONTEXT(RBP), &place->fp) &&
			  read_word(readable, sp + CONTEXT(RSP), &place->sp) &&
			  read_word(readable, sp + CONTEXT(RIP), &place->pc);
	}
	if (!is_read || !place->pc || place->pc > SW_CALLS_ADDRESS_MASK)
		return false;
	place->pc |= site->kind == SW_SITE_SIGRETURN ? SW_CALLS_EXACT_PC : 0;
	return true;
}

static enum outcome number_with_memo(struct memo *memo, struct sw_calls_place place, sw_u32 *node)
{
	struct sw_range readable = { (place.sp - 1) & -SW_PAGE_SIZE, SW_PAGE_SIZE };
	sw_u32 depth = memo->depth, count = 0;
	unsigned signals = 0;

	for (;;) {
		const struct sw_calls_site *site = sw_calls_site(place.pc);
		const struct known_frame *known;

		if (depth + count >= memo->capacity)
			return NEEDS_ROOM;
		if (!site)
			return NEEDS_LIBRARY;
		while (depth && memo->known[depth].sp < place.sp)
			depth--;
		known = &memo->known[depth];
		if (known->frame == site->frame && known->sp == place.sp &&
		    (!known->needs_fp || known->fp == place.fp)) {
			if (are_unchanged(memo->words, known->words))
				break;
			depth = 0;
		}
		memo->fresh[count++] = (struct new_frame){ site, place.sp, place.fp };
		if (site->kind == SW_SITE_END || site->kind == SW_SITE_CUT) {
			memo->known->node =
				site->kind == SW_SITE_END ? SW_CALLS_WHOLE : SW_CALLS_CUT;
			depth = 0;
			break;
		}
		if (!step(&place, site, &readable, &signals))
			return NEEDS_LIBRARY;
	}
	*node = remember(memo, depth, count);
	return NUMBERED;
}

static sw_u32 number(struct memo *memo, const struct sw_calls_place *place)
{
	sw_u32 node = 0;

	do {
		enum outcome outcome = number_with_memo(memo, *place, &node);

		if (SW_UNLIKELY(outcome == NEEDS_LIBRARY))
			outcome = number_with_library(memo, place->pc, &node);
		if (SW_LIKELY(outcome == NUMBERED))
			return node;
	} while (grow(memo));
	return 0;
}

static SW_NOINLINE sw_u32 number_without_memo(const struct sw_calls_place *place)
{
	struct memo memo = { 0 };
	sw_u32 node = number(&memo, place);

	release(&memo);
	return node;
}

sw_u32 sw_calls_number(const struct sw_calls_place *place)
{
	for (struct memo *memo = memos; memo < memos + MEMOS; memo++)
		if (SW_LIKELY(take(memo))) {
			sw_u32 node = number(memo, place);

			give_back(memo);
			return node;
		}
	return number_without_memo(place);
}
