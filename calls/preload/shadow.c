/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/shadow.h"

#include "calls/preload/memo.h"
#include "lib/process/stacks.h"

#include <pthread.h>

#define MAX_NOTES (1U << 17)
#define NOTES_SIZE (MAX_NOTES * sizeof(struct sw_calls_note))

__thread struct sw_calls_shadow sw_calls_shadow __attribute__((__tls_model__("initial-exec")));

static pthread_key_t key; /* only for its destructor */
static bool is_started, are_notes_taken;

static void end_thread(void *unused)
{
	struct sw_calls_shadow *shadow = &sw_calls_shadow;

	(void)unused;
	shadow->is_in_use = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (shadow->first)
		sw_unmap(shadow->first, NOTES_SIZE);
	*shadow = (struct sw_calls_shadow){ .is_in_use = true };
	sw_calls_drop_memos();
}

bool sw_calls_start_shadows(bool takes_notes)
{
	are_notes_taken = takes_notes;
	__atomic_store_n(&is_started, pthread_key_create(&key, end_thread) == 0, __ATOMIC_RELEASE);
	return is_started;
}

/* A coroutine may have run on another thread since this one saw it, so it gets no notes. */
static bool prepare(struct sw_calls_shadow *shadow, sw_addr sp)
{
	struct sw_range stack;

	if (sw_range_has(shadow->stack, sp, 1))
		return true;
	stack = sw_find_stack(sp, true);
	if (!stack.size)
		return false;
	if (!shadow->first) {
		struct sw_calls_note *notes = sw_map_zeroes(NOTES_SIZE);

		if (!notes)
			return false;
		notes->cfa = notes->function = UINT64_MAX;
		shadow->top = shadow->first = notes;
		shadow->last = notes + MAX_NOTES - 1;
	}
	shadow->stack = stack;
	return true;
}

/* Drops the notes of calls that have ended, and notes a new one. */
static void update(struct sw_calls_shadow *shadow, enum sw_calls_hook hook,
		   const struct sw_calls_place *place, sw_addr function, sw_u32 node)
{
	const struct sw_calls_site *site = sw_calls_site(place->pc);
	bool is_compact = site && site->kind == SW_SITE_COMPACT;
	bool is_new = hook == SW_CALLS_ENTRY && is_compact && site->function == function;
	sw_addr cfa = is_compact ? sw_compact_cfa(&site->rule, place->sp, place->fp) : place->sp;
	struct sw_calls_note *top = shadow->top;

	/* With no rule for its frame, any earlier call of the function may have had its place. */
	if (hook == SW_CALLS_ENTRY && !is_compact)
		for (struct sw_calls_note *note = top; note != shadow->first; note--)
			top = note->function == function ? note - 1 : top;
	while (top->cfa < cfa)
		top--;
	if (top->cfa == cfa &&
	    (!is_compact || top->function == function || top->function != site->function))
		top--;
	if (is_new && node && top != shadow->last)
		*++top = (struct sw_calls_note){ cfa, function, sw_calls_tree.nodes[node].parent };
	shadow->top = top;
}

sw_u32 sw_calls_node_without_notes(enum sw_calls_hook hook, sw_addr pc, sw_addr sp, sw_addr fp,
				   sw_addr function)
{
	const struct sw_calls_place place = { pc, sp, fp };
	struct sw_calls_shadow *shadow = &sw_calls_shadow;
	sw_u32 node;

	if (!__atomic_load_n(&is_started, __ATOMIC_ACQUIRE))
		return 0;
	if (!pthread_getspecific(key))
		pthread_setspecific(key, shadow);
	node = sw_calls_number(&place);
	if (!are_notes_taken || shadow->is_in_use)
		return node;
	shadow->is_in_use = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (prepare(shadow, sp))
		update(shadow, hook, &place, function, node);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	shadow->is_in_use = false;
	return node;
}
