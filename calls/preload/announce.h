/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Puts the tree's nodes and objects into the trace: each before its first use, again if LTTng had
 * no room for it, and over and over for the sake of snapshots. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_ANNOUNCE_H
#define SW_CALLS_PRELOAD_ANNOUNCE_H

#include "calls/preload/events.h"

/* A child of fork finds this zeroed, and so takes a tag of its own. */
struct sw_calls_audience {
	sw_u64 tag;		       /* 0 until there is need */
	const void *sessions;	       /* those for which the tag was taken */
	sw_u32 first_owed;	       /* the lowest node that LTTng had no room for, or 0 */
	sw_u32 next_node, next_object; /* to repeat */
	sw_u64 node_tags[];	       /* under which each node was last announced */
};

extern struct sw_calls_audience *sw_calls_audience __attribute__((__visibility__("hidden")));

/* Once, after the tree is set up. False if there is no memory. */
bool sw_calls_start_announcing(void);

/* The slow half of sw_calls_id. */
sw_u64 sw_calls_announce(sw_u32 node);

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

/* Tracing is off: whoever listens next may have heard nothing yet. */
SW_INLINE void sw_calls_forget_audience(void)
{
	if (sw_calls_audience && __atomic_load_n(&sw_calls_audience->tag, __ATOMIC_RELAXED))
		__atomic_store_n(&sw_calls_audience->tag, 0, __ATOMIC_RELAXED);
}

#endif
