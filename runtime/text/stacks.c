/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writes a probe's stack, to a string or to SystemTap's print buffer. */

#include "../stacks.h"
#include "../script.h"
#include "../user/mappings.h"
#include "format.h"
#include "put.h"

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

	if (!next && !sw_stap_lock_printing(&interrupts))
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
		sw_stap_unlock_printing(&interrupts);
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

bool sw_write_stack(char *text, size_t size, struct sw_walker *walker, int flags)
{
	const bool may_guess = flags & _STP_SYM_SYMBOL ? SW_GUESSES : SW_UNMARKED_GUESSES;
	unsigned count;

	sw_take_stack(walker, may_guess);
	count = sw_frame_count(walker);
	walker->string_full = false;
	/* Every frame after a guess is one too. */
	while (!may_guess && count && (walker->marks[count - 1] & SW_MARK_INEXACT))
		count--;
	if (!walker->frames.count && (flags & _STP_SYM_SYMBOL))
		return false;
	if (text && flags == _STP_SYM_NONE)
		sw_put_addresses(text, text + size, walker, count);
	else if (walker->side == SW_USER)
		sw_write_frames(text, text + size, walker, SW_USER, count, flags);
	else
		sw_write_frames(text, text + size, walker, SW_KERNEL, count, flags);
	return true;
}

void sw_write_method(char *text, size_t size, struct sw_walker *walker, long depth)
{
	*text = '\0';
	if (depth < 0 || depth >= MAXBACKTRACE)
		return;
	sw_take_frames(walker, depth + 1, SW_GUESSES);
	if (depth < walker->frames.count)
		snprintf(text, size, "%s%s", sw_method_text(walker->marks[depth]),
			 walker->marks[depth] & SW_MARK_HOOKED ? "+hook" : "");
}
