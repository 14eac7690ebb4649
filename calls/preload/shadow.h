/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the node of most events in constant time. Signal-safe.
 *
 * A thread notes each call that it enters on its own stack: where its return address is, and the
 * node of its callers. Every entry drops the notes at and below its own place. So if a frame of the
 * same instrumented function is later found in that place, it is that very call, since any other
 * would have replaced the note; and a live call's callers do not change. A longjmp or an exception
 * only leaves notes that nothing matches. Whatever does not match goes to memo.h.
 */
#ifndef SW_CALLS_PRELOAD_SHADOW_H
#define SW_CALLS_PRELOAD_SHADOW_H

#include "calls/preload/nodes.h"
#include "calls/preload/sites.h"
#include "lib/process/memory.h"

enum sw_calls_hook { SW_CALLS_ENTRY, SW_CALLS_EXIT };

struct sw_calls_note {
	sw_addr cfa;
	sw_addr function;
	sw_u32 callers;
};

struct sw_calls_shadow {
	/* The first note matches nothing. All are null until there is need. */
	struct sw_calls_note *top, *first, *last;
	struct sw_range stack; /* the part of the thread's own that it is known to have */
	bool is_in_use;	       /* by a hook, which a signal may interrupt */
};

extern __thread struct sw_calls_shadow sw_calls_shadow
	__attribute__((__tls_model__("initial-exec"), __visibility__("hidden")));

/* Once; until then no stack has a node. Without notes, every event goes to memo.h. */
bool sw_calls_start_shadows(bool takes_notes);

/* For an entry that goes unnoted. */
SW_INLINE void sw_calls_forget_shadow(void)
{
	sw_calls_shadow.top = sw_calls_shadow.first;
}

sw_u32 sw_calls_node_without_notes(enum sw_calls_hook hook, sw_addr pc, sw_addr sp, sw_addr fp,
				   sw_addr function);

SW_INLINE bool sw_calls_is_noted(const struct sw_calls_note *note, const struct sw_calls_site *site,
				 sw_addr cfa)
{
	return note->cfa == cfa && note->function == site->function;
}

/* These two give 0 if the notes do not tell. A site that is not compact has no function. */
SW_INLINE sw_u32 sw_calls_node_of_entry(struct sw_calls_place place, sw_addr function,
					sw_addr call_site)
{
	const struct sw_calls_site *site = sw_calls_site(place.pc), *caller;
	struct sw_calls_note *top = sw_calls_shadow.top;
	sw_u32 callers;
	sw_addr cfa;

	if (SW_UNLIKELY(!site))
		return 0;
	cfa = sw_compact_cfa(&site->rule, place.sp, place.fp);
	if (site->function != function) /* it is inlined */
		return sw_calls_is_noted(top, site, cfa) ? sw_calls_child(top->callers, site->frame)
							 : 0;
	caller = sw_calls_site(call_site);
	if (SW_UNLIKELY(!caller || top == sw_calls_shadow.last))
		return 0;
	if (caller->rule.kind == SW_COMPACT_FROM_FP && site->rule.fp_offset)
		place.fp = sw_load(cfa + (sw_addr)site->rule.fp_offset);
	if (SW_UNLIKELY(
		    !sw_calls_is_noted(top, caller, sw_compact_cfa(&caller->rule, cfa, place.fp))))
		return 0;
	callers = sw_calls_child(top->callers, caller->frame);
	if (SW_UNLIKELY(!callers))
		return 0;
	top[1] = (struct sw_calls_note){ cfa, function, callers };
	sw_calls_shadow.top = top + 1;
	return sw_calls_child(callers, site->frame);
}

SW_INLINE sw_u32 sw_calls_node_of_exit(struct sw_calls_place place, sw_addr function,
				       sw_addr call_site)
{
	struct sw_calls_note *top = sw_calls_shadow.top;
	const struct sw_calls_site *site;

	/* The function has jumped to the hook, whose caller is then the function's own. */
	if (place.pc == call_site) {
		if (SW_UNLIKELY(top->cfa != place.sp || top->function != function))
			return 0;
		sw_calls_shadow.top = top - 1;
		return top->callers;
	}
	site = sw_calls_site(place.pc);
	if (SW_UNLIKELY(
		    !site ||
		    !sw_calls_is_noted(top, site, sw_compact_cfa(&site->rule, place.sp, place.fp))))
		return 0;
	sw_calls_shadow.top = top - (top->function == function);
	return sw_calls_child(top->callers, site->frame);
}

/* The node of the stack that called a hook from `place`, or 0 if there is no room for it. */
SW_INLINE sw_u32 sw_calls_node_for(enum sw_calls_hook hook, struct sw_calls_place place,
				   sw_addr function, sw_addr call_site)
{
	struct sw_calls_shadow *shadow = &sw_calls_shadow;
	sw_u32 node = 0;

	if (SW_LIKELY(place.sp - shadow->stack.start < shadow->stack.size && !shadow->is_in_use)) {
		shadow->is_in_use = true;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		node = hook == SW_CALLS_ENTRY ? sw_calls_node_of_entry(place, function, call_site)
					      : sw_calls_node_of_exit(place, function, call_site);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		shadow->is_in_use = false;
	}
	return SW_LIKELY(node)
		       ? node
		       : sw_calls_node_without_notes(hook, place.pc, place.sp, place.fp, function);
}

#endif
