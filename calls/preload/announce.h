/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An event names its stack only by an id, so the trace must also define each node and object that
 * ids refer to. Writing such a definition is called announcing. It is done before the first use,
 * again if LTTng had no room for it, and periodically, because a snapshot keeps only the latest
 * events. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_ANNOUNCE_H
#define SW_CALLS_PRELOAD_ANNOUNCE_H

#include "calls/preload/events.h"

/* What the listening LTTng sessions have been told. A child of fork finds it zeroed. */
struct sw_calls_audience {
	sw_u64 tag;		       /* the high bits of each id; 0 until the first event */
	const void *sessions;	       /* LTTng's sessions when the tag was chosen */
	sw_u64 full_tag;	       /* under which the tree was last said to be full */
	sw_u32 first_owed;	       /* the lowest node that LTTng had no room for, or 0 */
	sw_u32 next_node, next_object; /* the next to be announced again */
	sw_u64 node_tags[];	       /* under which each node was last announced */
};

extern struct sw_calls_audience *sw_calls_audience __attribute__((__visibility__("hidden")));

/* Once, after the tree is set up. False if there is no memory. */
bool sw_calls_start_announcing(void);

/* The slow half of sw_calls_id. */
sw_u64 sw_calls_announce(sw_u32 node);

/* For an event without a stack: gives readers the means to name its function, and the cause. */
void sw_calls_announce_unknown(sw_addr function);

/* To be called after every so many events of a thread. */
#define SW_CALLS_REPEAT_PERIOD 256
void sw_calls_repeat(void);

/* At exit. It may wait a little for room in the buffers. */
void sw_calls_finish_announcing(void);

/* LTTng replaces this array whenever a session starts or stops listening. */
SW_INLINE const void *sw_calls_sessions(void)
{
	return __atomic_load_n(&lttng_ust_tracepoint_stapwind_calls_v1___define_nodes.probes,
			       __ATOMIC_RELAXED);
}

/* The id of a node, which is not 0, for an event that is about to be written. */
SW_INLINE sw_u64 sw_calls_id(sw_u32 node)
{
	const struct sw_calls_audience *audience = sw_calls_audience;
	sw_u64 tag = __atomic_load_n(&audience->tag, __ATOMIC_RELAXED);

	if (SW_LIKELY(tag && __atomic_load_n(&audience->node_tags[node], __ATOMIC_RELAXED) == tag &&
		      __atomic_load_n(&audience->sessions, __ATOMIC_RELAXED) ==
			      sw_calls_sessions()))
		return tag | node;
	return sw_calls_announce(node);
}

/* Call while tracing is off: the next LTTng session may have seen no definition yet. */
SW_INLINE void sw_calls_forget_audience(void)
{
	if (sw_calls_audience && __atomic_load_n(&sw_calls_audience->tag, __ATOMIC_RELAXED))
		__atomic_store_n(&sw_calls_audience->tag, 0, __ATOMIC_RELAXED);
}

#endif
