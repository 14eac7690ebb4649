/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stacks.h"

#include "caches.h"
#include "compat/print_lock.h"
#include "kernel/walk.h"
#include "stap/format.h"
#include "stap/text.h"
#include "switches.h"
#include "symbolize.h"
#include "user/mappings.h"
#include "user/walk.h"
#include "warnings.h"

/* What a walk and the formatting of its frames may need of the kernel's stack. */
#define SW_STACK_NEEDED 2816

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
	walker->walk.given.cache = &this_cpu_read(sw_caches)->rules;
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

static __always_inline const struct sw_line *sw_frame_line(struct sw_line_cache *cache,
							   struct sw_walker *walker,
							   enum sw_side side, unsigned depth,
							   int flags)
{
	const unsigned long pc = walker->pcs[depth], site = sw_frame_site(pc, walker->marks[depth]);

	if (walker->marks[depth] & SW_MARK_INEXACT)
		flags |= _STP_SYM_INEXACT;
	return side == SW_USER
		       ? sw_user_line(cache, sw_code_mapping(walker, site), site, pc - site, flags)
		       : sw_kernel_line(cache, site, pc - site, flags, walker->symbol);
}

/* Prints if `next` is null. Else writes as many whole frames as fit. */
static __always_inline void sw_write_frames(char *next, char *end, struct sw_walker *walker,
					    enum sw_side side, unsigned count, int flags)
{
	struct sw_line_cache *cache = sw_lines();
	unsigned long interrupts;

	if (!next && !sw_lock_printing(&interrupts))
		return;
	for (unsigned depth = 0; depth < count; depth++) {
		const struct sw_line *line = sw_frame_line(cache, walker, side, depth, flags);
		char *after;

		if (!next) {
			sw_print_line(cache, line, walker->pcs[depth], flags);
		} else if ((after = sw_put_line(next, end, cache, line, walker->pcs[depth],
						flags))) {
			next = after;
		} else {
			walker->string_full = true;
			break;
		}
	}
	if (next)
		*next = '\0';
	else
		sw_unlock_printing(&interrupts);
}

/* The form of backtrace(), which needs no name. */
static void sw_put_addresses(char *next, char *end, struct sw_walker *walker, unsigned count)
{
	for (unsigned depth = 0; depth < count; depth++) {
		if (unlikely(sw_hex_length(walker->pcs[depth]) + 1 >= end - next)) {
			walker->string_full = true;
			break;
		}
		next = sw_put_hex(next, walker->pcs[depth]);
		*next++ = ' ';
	}
	*next = '\0';
}

static __always_inline void sw_write_stack(char *text, size_t size, struct context *c,
					   enum sw_side side, int flags)
{
	bool may_guess = flags & _STP_SYM_SYMBOL ? SW_GUESSES : SW_UNMARKED_GUESSES;
	struct sw_walker *walker = sw_take_stack(c, side, may_guess);
	unsigned count = sw_frame_count(walker);

	walker->string_full = false;
	/* Every frame after a guess is one too. */
	while (!may_guess && count && (walker->marks[count - 1] & SW_MARK_INEXACT))
		count--;
	if (!walker->frames.count && (flags & _STP_SYM_SYMBOL))
		_stp_snprintf(text, size, "<no %s backtrace at %s>\n",
			      side == SW_USER ? "user" : "kernel", c->probe_point);
	else if (text && flags == _STP_SYM_NONE)
		sw_put_addresses(text, text + size, walker, count);
	else
		sw_write_frames(text, text + size, walker, side, count, flags);
}
