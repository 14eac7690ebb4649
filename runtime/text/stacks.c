/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writes a probe's stack, to a string or to SystemTap's print buffer. */

#include "../mixed/stack.h"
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
					    enum sw_side side, unsigned first, unsigned count,
					    int flags)
{
	struct sw_line_cache *cache = sw_lines();
	unsigned long interrupts;

	if (!next && !sw_stap_lock_printing(&interrupts))
		return;
	for (unsigned depth = first; depth < count; depth++) {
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
		sw_write_frames(text, text + size, walker, SW_USER, 0, count, flags);
	else
		sw_write_frames(text, text + size, walker, SW_KERNEL, 0, count, flags);
	return true;
}

#if SW_READS_INTERPRETERS
/* Where a mixed stack goes. It is printed if `next` is null. */
struct sw_mixed_output {
	char *next, *end;
	int flags;
	bool is_full;
};

static noinline void sw_write_native(struct sw_mixed_output *output, struct sw_walker *walker,
				     unsigned first, unsigned end)
{
	if (output->is_full)
		return;
	walker->string_full = false;
	sw_write_frames(output->next, output->end, walker, walker->side, first, end, output->flags);
	output->next += output->next ? strlen(output->next) : 0;
	output->is_full = walker->string_full;
}

static void sw_write_mixed_line(struct sw_mixed_output *output, const char *line, unsigned size)
{
	if (!output->next)
		return sw_stap_printf("%.*s", (int)size, line);
	output->is_full |= size >= output->end - output->next;
	if (!output->is_full) {
		memcpy(output->next, line, size);
		*(output->next += size) = '\0';
	}
}

void sw_write_mixed_stack(char *text, size_t size, struct sw_walker *kernel, struct sw_walker *user,
			  int flags)
{
	struct sw_mixed_output output = { text, text + size, flags };
	struct sw_mixed_stack *mixed = sw_take_mixed_stack(user, NULL);
	const unsigned count = sw_frame_count(user);
	unsigned depth = 0;

	sw_take_stack(kernel, SW_GUESSES);
	sw_write_native(&output, kernel, 0, sw_frame_count(kernel));
	for (const struct sw_interpreted_frame *frame = mixed->items;
	     frame < mixed->items + mixed->frames.count; frame++) {
		sw_write_native(&output, user, depth, frame->native_depth);
		depth = frame->native_depth;
		sw_copy_mixed_text(mixed, &frame->name, mixed->name);
		sw_copy_mixed_text(mixed, &frame->file, mixed->file);
		sw_write_mixed_line(&output, mixed->line,
				    sw_format_interpreted(
					    mixed, mixed->name, mixed->file, frame->line,
					    depth < count && (user->marks[depth] & SW_MARK_INEXACT),
					    false));
	}
	sw_write_native(&output, user, depth, count);
	if (mixed->status != SW_STOP_COMPLETE)
		sw_write_mixed_line(&output, mixed->line,
				    scnprintf(mixed->line, sizeof(mixed->line), "<%s>\n",
					      sw_stop_text(mixed->status)));
	user->string_full = output.is_full;
}
#endif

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
