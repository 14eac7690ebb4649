/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/cached.h"
#include "lib/process/stack_pages.h"
#include "lib/walk/general.h"
#include "lib/walk/rules.h"
#include "lib/walk/scratch.h"

static struct page_copy {
	struct sw_scratch slot;
	char bytes[SW_PAGE_SIZE];
} page_copies[SW_SCRATCH_SLOTS];

/* A copy of part of a stack that is not known to be readable. */
struct window {
	struct sw_backtrace *backtrace;
	struct sw_range range;
	struct page_copy *copy; /* null until there is need */
	bool lacks_memory;
};

static bool fill_window(struct window *window, sw_addr address)
{
	sw_addr size = SW_PAGE_SIZE - address % SW_PAGE_SIZE;

	size = size < SW_WORD_SIZE ? SW_WORD_SIZE : size;
	if (!window->copy)
		window->copy = sw_scratch_take(page_copies, sizeof(*window->copy));
	window->lacks_memory = !window->copy;
	window->range.start = address;
	window->range.size =
		window->copy && sw_copy_safely(window->copy->bytes, address, (size_t)size) ? size
											   : 0;
	return window->range.size;
}

static SW_NOINLINE bool read_elsewhere(struct window *window, sw_addr address, sw_addr *value)
{
	struct sw_backtrace *backtrace = window->backtrace;

	if (!window->copy || !sw_range_has(window->range, address, SW_WORD_SIZE)) {
		if (!backtrace->stack_is_partial || !sw_extend_stack(&backtrace->stack, address))
			sw_backtrace_find_stack(backtrace, address);
		if (sw_range_has(backtrace->stack, address, SW_WORD_SIZE)) {
			*value = sw_load(address);
			return true;
		}
		if (!fill_window(window, address))
			return false;
	}
	*value = sw_load(sw_address(window->copy->bytes) + (address - window->range.start));
	return true;
}

SW_INLINE sw_bool read_word(void *reader, sw_addr base, sw_addr offset, sw_addr *value)
{
	struct window *window = reader;

	if (!sw_range_has(window->backtrace->stack, base + offset, SW_WORD_SIZE))
		return read_elsewhere(window, base + offset, value);
	*value = sw_load(base + offset);
	return true;
}

/* The highest word that a frame may have. One of fixed size cannot reach beyond its stack. */
static sw_addr frame_limit(const struct sw_backtrace *backtrace, sw_compact_rule rule)
{
	if ((rule & SW_COMPACT_FROM_FP) || backtrace->stack_is_partial ||
	    !sw_range_has(backtrace->stack, backtrace->frame.sp - 1, 1))
		return ~(sw_addr)0;
	return backtrace->stack.start + backtrace->stack.size - SW_WORD_SIZE;
}

static enum sw_stop leave_frame(struct window *window, sw_compact_rule rule)
{
	const struct sw_stepper stepper = { .layout = SW_NATIVE_LAYOUT,
					    .read = read_word,
					    .reader = window,
					    .may_read_below_sp = true,
					    SW_NATIVE_SIGNAL_FRAME };
	struct sw_backtrace *backtrace = window->backtrace;
	struct sw_cached_frame *frame = &backtrace->frame;
	const sw_addr sp = frame->sp;

	if (sw_compact_is(rule, SW_SPECIAL_END) || sw_compact_is(rule, SW_SPECIAL_COROUTINE))
		return SW_STOP_COMPLETE;
	if (sw_compact_is(rule, SW_SPECIAL_NO_DATA))
		return SW_STOP_NO_DATA;
	if (!sw_cached_step(&stepper, frame, rule, frame_limit(backtrace, rule)))
		return window->lacks_memory ? SW_STOP_NO_MEMORY : SW_STOP_UNREADABLE;
	if (sw_compact_is(rule, SW_SPECIAL_SIGRETURN)) {
		backtrace->mark = SW_METHOD_INTERRUPT | SW_MARK_EXACT_PC;
	} else {
		backtrace->mark = SW_METHOD_TABLE;
		frame->pc = sw_without_signature(frame->pc);
	}
	if (frame->sp > sp && frame->return_slot >= sp)
		return SW_STOP_NONE;
	/* Only a saved sp can lead to another stack. */
	return (rule & SW_COMPACT_ORDINARY) || ++backtrace->descents > SW_MAX_DESCENTS
		       ? SW_STOP_NO_PROGRESS
		       : SW_STOP_NONE;
}

/* Reports the next frame if its rule is cached, and returns that rule. */
static sw_compact_rule report_if_cached(struct sw_backtrace *backtrace)
{
	sw_compact_rule rule = sw_find_cached_rule(backtrace, backtrace->frame.pc, backtrace->mark);
	bool is_pushed_without_call = sw_compact_is(rule, SW_SPECIAL_SIGRETURN) ||
				      sw_compact_is(rule, SW_SPECIAL_COROUTINE);

	if (rule)
		sw_backtrace_report(backtrace, backtrace->frame.pc,
				    backtrace->mark |
					    (is_pushed_without_call ? SW_MARK_EXACT_PC : 0));
	return rule;
}

/* On an unknown stack it goes on for as long as rules are cached, so that one copy serves many. */
static SW_NOINLINE void leave_frames(struct sw_backtrace *backtrace, sw_compact_rule rule)
{
	struct window window = { .backtrace = backtrace };

	for (;;) {
		const sw_addr sp = backtrace->frame.sp;

		backtrace->stop = (sw_u8)leave_frame(&window, rule);
		if (sw_backtrace_is_full(backtrace) && backtrace->stop != SW_STOP_COMPLETE)
			backtrace->stop = SW_STOP_DEPTH;
		if (backtrace->stop || sw_range_has(backtrace->stack, backtrace->frame.sp, 1))
			break;
		rule = report_if_cached(backtrace);
		if (!rule)
			break;
		/* Only a genuine return address has a cached rule. */
		if (backtrace->stack_is_partial)
			sw_note_stack_pages(sp, backtrace->frame.return_slot);
	}
	if (window.copy)
		sw_scratch_return(&window.copy->slot, sizeof(*window.copy));
}

void sw_take_unusual_frame(struct sw_backtrace *backtrace)
{
	sw_compact_rule rule = report_if_cached(backtrace);

	if (!rule)
		rule = sw_walk_to_compact_rule(backtrace);
	if (rule)
		leave_frames(backtrace, rule);
}
