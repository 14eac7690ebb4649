/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the stack of most events in constant time, with no walk. Signal-safe.
 *
 * A thread keeps a record of each instrumented call that is open on its own stack: the call's CFA,
 * and the node of its callers. Every entry drops the records at and below its own CFA. So if a
 * frame of the same function is later found at that CFA, it is that very call, since any other
 * would have replaced the record; and the callers of an open call do not change. A longjmp or an
 * exception only leaves records that nothing matches. An event that matches none is walked: see
 * last_stack.h. With every event walked, `./dev bench calls` takes 8 times as long at 1,024 frames.
 */
#ifndef SW_CALLS_PRELOAD_OPEN_CALLS_H
#define SW_CALLS_PRELOAD_OPEN_CALLS_H

#include "calls/preload/nodes.h"
#include "calls/preload/sites.h"
#include "lib/process/memory.h"

enum sw_calls_hook { SW_CALLS_ENTRY, SW_CALLS_EXIT };

struct sw_open_call {
	sw_addr cfa;
	sw_addr function;
	sw_u32 callers;
};

struct sw_open_calls {
	/* The first record matches nothing. All are null until the thread's first event. */
	struct sw_open_call *top, *first, *last;
	struct sw_range stack; /* the known part of the thread's own stack */
	bool is_in_use;	       /* by a hook, which a signal may interrupt */
};

extern __thread struct sw_open_calls sw_open_calls
	__attribute__((__tls_model__("initial-exec"), __visibility__("hidden")));

/* Once; until then no stack has a node. Unless it tracks calls, every event is walked. */
bool sw_calls_start_tracking(bool tracks_calls);

/* For an entry that gets no record. */
SW_INLINE void sw_calls_forget_open_calls(void)
{
	sw_open_calls.top = sw_open_calls.first;
}

sw_u32 sw_calls_node_by_walk(enum sw_calls_hook hook, sw_addr pc, sw_addr sp, sw_addr fp,
			     sw_addr function);

SW_INLINE bool sw_is_open_call(const struct sw_open_call *call, const struct sw_calls_site *site,
			       sw_addr cfa)
{
	return call->cfa == cfa && call->function == site->function;
}

/* These two return 0 if no open call matches. */
SW_INLINE sw_u32 sw_calls_node_of_entry(struct sw_cached_frame place, sw_addr function,
					sw_addr call_site)
{
	const struct sw_calls_site *site = sw_calls_site(place.pc), *caller;
	struct sw_open_call *top = sw_open_calls.top;
	sw_u32 callers;
	sw_addr cfa;

	if (SW_UNLIKELY(!site))
		return 0;
	cfa = sw_calls_cfa(site, place.sp, place.fp);
	if (site->function != function) /* it is inlined */
		return sw_is_open_call(top, site, cfa) ? sw_calls_child(top->callers, site->frame)
						       : 0;
	caller = sw_calls_site(call_site);
	if (SW_UNLIKELY(!caller || top == sw_open_calls.last))
		return 0;
	if ((caller->rule & SW_COMPACT_FROM_FP) &&
	    (site->rule & sw_compact_fp_mask(SW_NATIVE_LAYOUT)))
		place.fp = sw_load(cfa - SW_WORD_SIZE -
				   sw_compact_fp_distance(site->rule, SW_NATIVE_LAYOUT));
	if (SW_UNLIKELY(!sw_is_open_call(top, caller, sw_calls_cfa(caller, cfa, place.fp))))
		return 0;
	callers = sw_calls_child(top->callers, caller->frame);
	if (SW_UNLIKELY(!callers))
		return 0;
	top[1] = (struct sw_open_call){ cfa, function, callers };
	sw_open_calls.top = top + 1;
	return sw_calls_child(callers, site->frame);
}

SW_INLINE sw_u32 sw_calls_node_of_exit(struct sw_cached_frame place, sw_addr function,
				       sw_addr call_site)
{
	struct sw_open_call *top = sw_open_calls.top;
	const struct sw_calls_site *site;

	/* The function has jumped to the hook, whose caller is then the function's own. */
	if (place.pc == call_site) {
		if (SW_UNLIKELY(top->cfa != place.sp || top->function != function))
			return 0;
		sw_open_calls.top = top - 1;
		return top->callers;
	}
	site = sw_calls_site(place.pc);
	if (SW_UNLIKELY(!site ||
			!sw_is_open_call(top, site, sw_calls_cfa(site, place.sp, place.fp))))
		return 0;
	sw_open_calls.top = top - (top->function == function);
	return sw_calls_child(top->callers, site->frame);
}

/* The node of the stack that called a hook from `place`, or 0 if there is no room for it. */
SW_INLINE sw_u32 sw_calls_node_for(enum sw_calls_hook hook, struct sw_cached_frame place,
				   sw_addr function, sw_addr call_site)
{
	struct sw_open_calls *calls = &sw_open_calls;
	sw_u32 node = 0;

	if (SW_LIKELY(place.sp - calls->stack.start < calls->stack.size && !calls->is_in_use)) {
		calls->is_in_use = true;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		node = hook == SW_CALLS_ENTRY ? sw_calls_node_of_entry(place, function, call_site)
					      : sw_calls_node_of_exit(place, function, call_site);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		calls->is_in_use = false;
	}
	return SW_LIKELY(node)
		       ? node
		       : sw_calls_node_by_walk(hook, place.pc, place.sp, place.fp, function);
}

#endif
