/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The two walkers of a running probe, in SystemTap's context. Each is begun when the script first
 * asks for its stack, and SystemTap's flag for it is cleared when the next probe starts.
 */
#ifndef SW_STAP_PROBE_H
#define SW_STAP_PROBE_H

#include "../api.h"

static __always_inline struct sw_walker *sw_side_walker(struct context *c, enum sw_side side)
{
	return side == SW_USER ? &c->uwcontext_user.walker : &c->uwcontext_kernel.walker;
}

static __always_inline struct stp_unwind_cache *sw_side_cache(struct context *c, enum sw_side side)
{
	return side == SW_USER ? &c->uwcache_user : &c->uwcache_kernel;
}

/* Is this a return probe, after its function has returned? Its entry handler is not. */
static __always_inline bool sw_is_kernel_return(const struct context *c)
{
	return c->probe_type == stp_probe_type_kretprobe && c->ips.krp.pi && c->kregs &&
	       instruction_pointer(c->kregs) != (unsigned long)_stp_probe_addr_r(c->ips.krp.pi);
}

static __always_inline enum sw_probe_kind sw_probe_kind(const struct context *c, enum sw_side side)
{
	if (side == SW_KERNEL && c->probe_type == stp_probe_type_perf)
		return SW_PROBE_PERF;
	if (side == SW_KERNEL)
		return sw_is_kernel_return(c) ? SW_PROBE_RETURN : SW_PROBE_OTHER;
	if (c->probe_type == stp_probe_type_uprobe)
		return SW_PROBE_UPROBE;
	return c->probe_type == stp_probe_type_uretprobe ? SW_PROBE_RETURN : SW_PROBE_OTHER;
}

static __always_inline struct sw_probe sw_probe_of(const struct context *c, enum sw_side side)
{
	return (struct sw_probe){ c->kregs, c->uregs, sw_probe_kind(c, side), c->user_mode_p };
}

static __always_inline struct sw_walker *sw_begun_walker(struct context *c, enum sw_side side)
{
	if (sw_side_cache(c, side)->state == uwcache_uninitialized) {
		const struct sw_probe probe = sw_probe_of(c, side);

		sw_side_cache(c, side)->state = uwcache_partial;
		(side == SW_USER ? sw_begin_user_walk
				 : sw_begin_kernel_walk)(sw_side_walker(c, side), &probe);
	}
	return sw_side_walker(c, side);
}

#endif
