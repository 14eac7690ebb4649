/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stacks.h"

#include "kernel/walk.h"
#include "stap/format.h"
#include "switches.h"
#include "symbolize.h"
#include "user/mappings.h"
#include "user/walk.h"
#include "warnings.h"

/* What a walk and the formatting of its frames may need of the kernel's stack. */
#define SW_STACK_NEEDED 2560

/* A CPU runs one probe at a time, so its kernel and user walks can share a cache. */
static DEFINE_PER_CPU(struct sw_rule_cache *, sw_rule_cache);

static int sw_caches_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(sw_rule_cache, cpu) =
			_stp_vzalloc_node(sizeof(struct sw_rule_cache), cpu_to_node(cpu));
		if (!per_cpu(sw_rule_cache, cpu))
			return -ENOMEM;
	}
	return 0;
}

static void sw_caches_deinit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(sw_rule_cache, cpu))
			_stp_vfree(per_cpu(sw_rule_cache, cpu));
		per_cpu(sw_rule_cache, cpu) = NULL;
	}
}

static __always_inline struct sw_walker *sw_side_walker(struct context *c, enum sw_side side)
{
	return side == SW_USER ? &c->uwcontext_user.walker : &c->uwcontext_kernel.walker;
}

static __always_inline struct stp_unwind_cache *sw_side_cache(struct context *c, enum sw_side side)
{
	return side == SW_USER ? &c->uwcache_user : &c->uwcache_kernel;
}

static bool sw_walker_reset(struct sw_walker *walker, enum sw_side side)
{
	walker->frames = (struct sw_frames){ .pcs = walker->pcs, .marks = walker->marks };
	walker->walk.given.cache = this_cpu_read(sw_rule_cache);
	walker->walk.given.may_guess = false;
	walker->string_full = false;
	walker->warned = false;
	walker->lost_a_mapping = false;
	walker->gap_reason = SW_STOP_NO_DATA;
	if (sw_is_off(side == SW_USER ? SW_SWITCH_USER_STACKS : SW_SWITCH_KERNEL_STACKS))
		sw_walker_refuse(walker, SW_STOP_SWITCHED_OFF);
	else if (unlikely(current_stack_pointer - (unsigned long)current->stack < SW_STACK_NEEDED))
		sw_walker_refuse(walker, SW_STOP_LOW_STACK);
	else
		return true;
	return false;
}

static __always_inline struct sw_walker *sw_take_frames(struct context *c, enum sw_side side,
							unsigned count, bool may_guess)
{
	struct sw_walker *walker = sw_side_walker(c, side);

	pagefault_disable();
	if (sw_side_cache(c, side)->state == uwcache_uninitialized) {
		sw_side_cache(c, side)->state = uwcache_partial;
		if (sw_walker_reset(walker, side))
			(side == SW_USER ? sw_user_start : sw_kernel_start)(c, walker);
	}
	walker->walk.given.may_guess = may_guess;
	if (!walker->walk.stop && walker->frames.count < count)
		(side == SW_USER ? sw_user_run_cached
				 : sw_kernel_run_cached)(&walker->walk, &walker->frames, count);
	if (walker->walk.stop != SW_STOP_COMPLETE && walker->frames.count < count)
		sw_walk_frames(&walker->walk, &walker->frames, count);
	pagefault_enable();
	if (unlikely(walker->walk.gap_site && !walker->warned)) {
		walker->warned = true;
		(side == SW_USER ? sw_warn_of_user_gap : sw_warn_of_kernel_gap)(walker);
	}
	return walker;
}

static __always_inline struct sw_walker *sw_take_stack(struct context *c, enum sw_side side,
						       bool may_guess)
{
	return sw_take_frames(c, side, MAXBACKTRACE + 1, may_guess);
}

static unsigned sw_frame_count(const struct sw_walker *walker)
{
	return min_t(unsigned, walker->frames.count, MAXBACKTRACE);
}

static enum sw_stop sw_stack_status(const struct sw_walker *walker)
{
	enum sw_stop status = sw_walk_status(&walker->walk);

	if (walker->frames.count > MAXBACKTRACE &&
	    !(walker->marks[MAXBACKTRACE - 1] & SW_MARK_INEXACT))
		return SW_STOP_DEPTH;
	if (unlikely(walker->lost_a_mapping) && status != SW_STOP_COMPLETE)
		return SW_STOP_MAPPINGS_CHANGING;
	return status == SW_STOP_NO_DATA ? walker->gap_reason : status;
}

static __always_inline unsigned long sw_frame_pc(struct context *c, enum sw_side side,
						 unsigned depth)
{
	const struct sw_walker *walker;

	if (depth >= MAXBACKTRACE)
		return 0;
	walker = sw_take_frames(c, side, depth + 1, SW_UNMARKED_GUESSES);
	if (depth >= walker->frames.count ||
	    (!SW_UNMARKED_GUESSES && (walker->marks[depth] & SW_MARK_INEXACT)))
		return 0;
	return walker->pcs[depth];
}

static __always_inline int sw_format_frame(char *text, size_t size, struct sw_walker *walker,
					   enum sw_side side, unsigned depth, int flags)
{
	unsigned long pc = walker->pcs[depth], site = sw_frame_site(pc, walker->marks[depth]);
	struct sw_symbol_info info = {};

	if ((flags & _STP_SYM_SYMBOL) && side == SW_USER)
		sw_symbolize_user(sw_code_mapping(walker, site), site, pc - site, &info);
	else if (flags & _STP_SYM_SYMBOL)
		sw_symbolize_kernel(site, pc - site, walker->symbol, &info);
	if (walker->marks[depth] & SW_MARK_INEXACT)
		flags |= _STP_SYM_INEXACT;
	return sw_format_symbol(text, size, pc, flags, &info);
}

static __always_inline void sw_write_stack(char *text, size_t size, struct context *c,
					   enum sw_side side, int flags)
{
	bool may_guess = flags & _STP_SYM_SYMBOL ? SW_GUESSES : SW_UNMARKED_GUESSES;
	struct sw_walker *walker = sw_take_stack(c, side, may_guess);
	size_t used = 0;

	walker->string_full = false;
	if (text)
		*text = '\0';
	if (!walker->frames.count && (flags & _STP_SYM_SYMBOL))
		_stp_snprintf(text, size, "<no %s backtrace at %s>\n",
			      side == SW_USER ? "user" : "kernel", c->probe_point);
	for (unsigned depth = 0; depth < sw_frame_count(walker); depth++) {
		size_t length;

		if (!may_guess && (walker->marks[depth] & SW_MARK_INEXACT))
			break;
		length = sw_format_frame(text ? text + used : NULL, size - used, walker, side,
					 depth, flags);
		if (!text)
			continue;
		if (length >= size - used) {
			text[used] = '\0';
			walker->string_full = true;
			break;
		}
		used += length;
	}
}
