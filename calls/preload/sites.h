/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A site is an address that has been seen in a stack. This table has what tracing needs to know of
 * each: its frame as the trace writes it, and the start of its function. It keeps a copy of the
 * compact rule too, so that a hook reads one cache line. Entries never change. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_SITES_H
#define SW_CALLS_PRELOAD_SITES_H

#include "calls/format.h"
#include "lib/cpu/native.h"
#include "lib/stapwind.h"

#include <stdbool.h>

struct sw_calls_site {
	sw_u64 frame;		     /* 0 if the entry is free */
	sw_compact_rule rule;	     /* 0 if only the library can step from here */
	sw_addr function;	     /* 0 unless the frame is ordinary */
	bool is_pushed_without_call; /* by the kernel or by makecontext */
};

#define SW_CALLS_SITES (1U << 18)

extern struct sw_calls_site sw_calls_sites[SW_CALLS_SITES]
	__attribute__((__visibility__("hidden")));

/* Neighbours in the code are neighbours here, and share lines of the CPU's cache. */
SW_INLINE struct sw_calls_site *sw_calls_site_home(sw_addr pc)
{
	return &sw_calls_sites[pc / 4 % SW_CALLS_SITES];
}

const struct sw_calls_site *sw_calls_search_sites(sw_u64 pc);

/* Takes an address in a live frame, perhaps with SW_CALLS_EXACT_PC. Null if it is new. */
SW_INLINE const struct sw_calls_site *sw_calls_site(sw_u64 pc)
{
	const struct sw_calls_site *site = sw_calls_site_home(pc);

	if (SW_LIKELY(__atomic_load_n(&site->frame, __ATOMIC_ACQUIRE) == pc))
		return site;
	return sw_calls_search_sites(pc);
}

/* Learns the site of frames[index] of a walk, and returns its frame for the tree. */
sw_u64 sw_calls_learn_site(const struct stapwind_frame *frames, int index, int count,
			   enum stapwind_stop stop);

SW_INLINE sw_addr sw_calls_cfa(const struct sw_calls_site *site, sw_addr sp, sw_addr fp)
{
	return sw_compact_cfa(site->rule, sp, fp, SW_NATIVE_LAYOUT);
}

SW_INLINE sw_u64 sw_calls_site_frame(const struct sw_calls_site *site)
{
	return site->frame | (site->is_pushed_without_call ? SW_CALLS_EXACT_PC : 0);
}

#endif
