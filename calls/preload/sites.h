/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What is known of each address that has been seen in a stack: its frame in the tree's terms, how
 * to step to its caller, and the start of its function. Entries never change. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_SITES_H
#define SW_CALLS_PRELOAD_SITES_H

#include "calls/format.h"
#include "lib/stapwind.h"
#include "runtime/unwind/compact_rule.h"

#include <stdbool.h>

/* The registers of a frame that compact rules use. */
struct sw_calls_place {
	sw_addr pc, sp, fp;
};

enum sw_site_kind { SW_SITE_COMPACT, SW_SITE_SIGRETURN, SW_SITE_END, SW_SITE_CUT, SW_SITE_OTHER };

struct sw_calls_site {
	sw_u64 frame; /* 0 if the entry is free */
	struct sw_compact_rule
		rule; /* if the kind is compact; its return address is just below the CFA */
	sw_addr function;
	sw_u8 kind;
	bool is_pushed_without_call; /* by the kernel or makecontext, in the place of a return
					address */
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

SW_INLINE sw_u64 sw_calls_site_frame(const struct sw_calls_site *site)
{
	return site->frame | (site->is_pushed_without_call ? SW_CALLS_EXACT_PC : 0);
}

#endif
