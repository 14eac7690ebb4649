/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/open_calls.h"

#include "calls/preload/last_stack.h"
#include "lib/process/stacks.h"

#include <pthread.h>

#define MAX_OPEN_CALLS (1U << 17)
#define OPEN_CALLS_SIZE (MAX_OPEN_CALLS * sizeof(struct sw_open_call))

__thread struct sw_open_calls sw_open_calls __attribute__((__tls_model__("initial-exec")));

static pthread_key_t key; /* only for its destructor */
static bool is_started, are_calls_tracked;

static void end_thread(void *unused)
{
	struct sw_open_calls *calls = &sw_open_calls;

	(void)unused;
	calls->is_in_use = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (calls->first)
		sw_unmap(calls->first, OPEN_CALLS_SIZE);
	*calls = (struct sw_open_calls){ .is_in_use = true };
	sw_calls_drop_last_stacks();
}

bool sw_calls_start_tracking(bool tracks_calls)
{
	are_calls_tracked = tracks_calls;
	__atomic_store_n(&is_started, pthread_key_create(&key, end_thread) == 0, __ATOMIC_RELEASE);
	return is_started;
}

/* A coroutine may have run on another thread since this one saw it, so it gets no records. */
static bool prepare(struct sw_open_calls *calls, sw_addr sp)
{
	struct sw_range stack;

	if (sw_range_has(calls->stack, sp, 1))
		return true;
	stack = sw_find_stack(sp, true);
	if (!stack.size)
		return false;
	if (!calls->first) {
		struct sw_open_call *records = sw_map_zeroes(OPEN_CALLS_SIZE);

		if (!records)
			return false;
		records->cfa = records->function = UINT64_MAX;
		calls->top = calls->first = records;
		calls->last = records + MAX_OPEN_CALLS - 1;
	}
	calls->stack = stack;
	return true;
}

/* Drops the records of calls that have ended, and adds that of a new one. */
static void update(struct sw_open_calls *calls, enum sw_calls_hook hook,
		   const struct sw_cached_frame *place, sw_addr function, sw_u32 node)
{
	const struct sw_calls_site *site = sw_calls_site(place->pc);
	bool is_compact = site && (site->rule & SW_COMPACT_ORDINARY);
	bool is_new = hook == SW_CALLS_ENTRY && is_compact && site->function == function;
	sw_addr cfa = is_compact ? sw_calls_cfa(site, place->sp, place->fp) : place->sp;
	struct sw_open_call *top = calls->top;

	/* Without a compact rule the CFA is unknown: any record of this function may be stale. */
	if (hook == SW_CALLS_ENTRY && !is_compact)
		for (struct sw_open_call *call = top; call != calls->first; call--)
			top = call->function == function ? call - 1 : top;
	while (top->cfa < cfa)
		top--;
	if (top->cfa == cfa &&
	    (!is_compact || top->function == function || top->function != site->function))
		top--;
	if (is_new && node && top != calls->last)
		*++top = (struct sw_open_call){ cfa, function, sw_calls_tree.nodes[node].parent };
	calls->top = top;
}

sw_u32 sw_calls_node_by_walk(enum sw_calls_hook hook, sw_addr pc, sw_addr sp, sw_addr fp,
			     sw_addr function)
{
	const struct sw_cached_frame place = { .pc = pc, .sp = sp, .fp = fp };
	struct sw_open_calls *calls = &sw_open_calls;
	sw_u32 node;

	if (!__atomic_load_n(&is_started, __ATOMIC_ACQUIRE))
		return 0;
	if (!pthread_getspecific(key))
		pthread_setspecific(key, calls);
	node = sw_calls_number(&place);
	if (!are_calls_tracked || calls->is_in_use)
		return node;
	calls->is_in_use = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (prepare(calls, sp))
		update(calls, hook, &place, function, node);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	calls->is_in_use = false;
	return node;
}
