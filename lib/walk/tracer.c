/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Cached steps that the hot loop leaves: between objects, through signals, on unknown stacks. */
#include "lib/walk/tracer.h"
#include "lib/process/jit.h"
#include "lib/process/objects.h"
#include "lib/process/stacks.h"
#include "lib/walk/scratch.h"

static struct page_copy {
	struct sw_scratch slot;
	char bytes[SW_PAGE_SIZE];
} page_copies[SW_SCRATCH_SLOTS];

/* A copy of part of a stack that nobody vouches for. */
struct window {
	struct sw_range range;
	struct page_copy *copy; /* null until there is need */
};

static bool choose_keys_met_before(struct sw_tracer *tracer, sw_addr site)
{
	for (unsigned i = 0; i < tracer->objects_met && i < SW_TRACER_OBJECTS; i++)
		if (sw_keys_cover(&tracer->objects[i], site)) {
			tracer->keys = tracer->objects[i];
			return true;
		}
	return false;
}

SW_INLINE bool choose_new_keys(struct sw_tracer *tracer, sw_addr site)
{
	struct sw_keys keys;

	if ((!(sw_jit_is_used() && sw_jit_keys(site, &keys)) && !sw_object_keys(site, &keys)) ||
	    !sw_keys_cover(&keys, site))
		return false;
	tracer->keys = keys;
	if (keys.bias != SW_NEVER_UNLOADED_BIAS) {
		tracer->objects[tracer->objects_met++ % SW_TRACER_OBJECTS] = keys;
		if (tracer->objects_met == 2 * SW_TRACER_OBJECTS)
			tracer->objects_met = SW_TRACER_OBJECTS;
	}
	return true;
}

bool sw_tracer_choose_keys(struct sw_tracer *tracer, sw_addr pc, unsigned mark)
{
	sw_addr site = sw_frame_site(pc, mark);

	return choose_keys_met_before(tracer, site) || choose_new_keys(tracer, site);
}

sw_entry sw_tracer_find_rule(struct sw_tracer *tracer, sw_addr pc, unsigned mark)
{
	sw_addr site = sw_frame_site(pc, mark);
	sw_entry rule;

	if (!sw_is_aligned_code(pc))
		return 0;
	if (!choose_keys_met_before(tracer, site)) {
		/* An entry for lasting code is proof enough that the address is such code. */
		tracer->keys = SW_NEVER_UNLOADED_KEYS;
		rule = pc < tracer->keys.range.size ? sw_cache_find(sw_key(&tracer->keys, pc, mark))
						    : 0;
		if (rule || !choose_new_keys(tracer, site))
			return rule;
	}
	return sw_cache_find(sw_key(&tracer->keys, pc, mark));
}

static bool fill_window(struct window *window, sw_addr address)
{
	sw_addr size = SW_PAGE_SIZE - address % SW_PAGE_SIZE;

	size = size < SW_WORD_SIZE ? SW_WORD_SIZE : size;
	if (!window->copy)
		window->copy = sw_scratch_take(page_copies, sizeof(*window->copy));
	window->range.start = address;
	window->range.size =
		window->copy && sw_copy_safely(window->copy->bytes, address, (size_t)size) ? size
											   : 0;
	return window->range.size;
}

static SW_NOINLINE bool read_elsewhere(struct sw_tracer *tracer, struct window *window,
				       sw_addr address, sw_addr *value)
{
	if (!window->copy || !sw_range_has(window->range, address, SW_WORD_SIZE)) {
		tracer->stack = sw_find_stack(address, false);
		if (sw_range_has(tracer->stack, address, SW_WORD_SIZE)) {
			*value = sw_load(address);
			return true;
		}
		if (!fill_window(window, address))
			return false;
	}
	*value = sw_load(sw_address(window->copy->bytes) + (address - window->range.start));
	return true;
}

SW_INLINE bool read_word(struct sw_tracer *tracer, struct window *window, sw_addr address,
			 sw_addr *value)
{
	if (!sw_range_has(tracer->stack, address, SW_WORD_SIZE))
		return read_elsewhere(tracer, window, address, value);
	*value = sw_load(address);
	return true;
}

static enum sw_stop leave_signal_frame(struct sw_tracer *tracer, struct window *window,
				       sw_entry rule)
{
	const sw_addr sp = tracer->sp, context = sp + sw_entry_operand(rule);

	if (!read_word(tracer, window, context + SW_CONTEXT_FP, &tracer->fp) ||
	    !read_word(tracer, window, context + SW_CONTEXT_SP, &tracer->sp) ||
	    !read_word(tracer, window, context + SW_CONTEXT_PC, &tracer->pc))
		return SW_STOP_UNREADABLE;
	tracer->context = (uintptr_t)context;
	tracer->mark = SW_METHOD_INTERRUPT | SW_MARK_EXACT_PC;
	if (tracer->sp <= sp && ++tracer->descents > SW_MAX_DESCENTS)
		return SW_STOP_NO_PROGRESS;
	return SW_STOP_NONE;
}

static enum sw_stop arrive(struct sw_tracer *tracer, sw_addr return_address, sw_addr sp)
{
	tracer->pc = sw_without_signature(return_address);
	tracer->sp = sp;
	tracer->mark = SW_METHOD_TABLE;
	return SW_STOP_NONE;
}

static enum sw_stop leave_compact_frame(struct sw_tracer *tracer, struct window *window,
					sw_entry rule)
{
	const sw_addr base = sw_entry_base(rule, tracer->sp, tracer->fp);
	const sw_addr slot = base + sw_entry_return_offset(rule, sw_entry_height(rule));

	/* A frame of fixed size cannot reach beyond its stack. */
	if (!(rule & SW_ENTRY_FROM_FP) && sw_range_has(tracer->stack, tracer->sp - 1, 1) &&
	    !sw_range_has(tracer->stack, slot, SW_WORD_SIZE))
		return SW_STOP_UNREADABLE;
	/* As in the core, a lost fp matters only if a later frame needs it. */
	if ((rule & SW_ENTRY_SAVES_FP) &&
	    !read_word(tracer, window, sw_entry_fp_slot(rule, slot), &tracer->fp))
		tracer->fp = 0;
	if (!read_word(tracer, window, slot, &tracer->pc))
		return SW_STOP_UNREADABLE;
	if (slot < tracer->sp)
		return SW_STOP_NO_PROGRESS;
	return arrive(tracer, tracer->pc, base + sw_entry_height(rule) + SW_WORD_SIZE);
}

static enum sw_stop leave_realigned_frame(struct sw_tracer *tracer, struct window *window,
					  sw_entry rule)
{
	sw_addr cfa;

	if (!read_word(tracer, window, tracer->fp - sw_entry_operand(rule), &cfa) ||
	    !read_word(tracer, window, cfa - SW_WORD_SIZE, &tracer->pc))
		return SW_STOP_UNREADABLE;
	if (!read_word(tracer, window, tracer->fp, &tracer->fp))
		tracer->fp = 0;
	/* A CFA that is loaded may be on another stack. */
	if (cfa - SW_WORD_SIZE < tracer->sp && ++tracer->descents > SW_MAX_DESCENTS)
		return SW_STOP_NO_PROGRESS;
	return arrive(tracer, tracer->pc, cfa);
}

static enum sw_stop leave_frame(struct sw_tracer *tracer, struct window *window, sw_entry rule)
{
	if (rule & SW_ENTRY_COMPACT)
		return leave_compact_frame(tracer, window, rule);
	if (sw_entry_is(rule, SW_SPECIAL_SIGRETURN))
		return leave_signal_frame(tracer, window, rule);
	if (sw_entry_is(rule, SW_SPECIAL_REALIGNED))
		return leave_realigned_frame(tracer, window, rule);
	return sw_entry_is(rule, SW_SPECIAL_NO_DATA) ? SW_STOP_NO_DATA : SW_STOP_COMPLETE;
}

/* Reports the next frame if its rule is cached, and returns that rule. */
static sw_entry report_if_cached(struct sw_tracer *tracer)
{
	sw_entry rule = sw_tracer_find_rule(tracer, tracer->pc, tracer->mark);
	bool is_pushed_without_call = sw_entry_is(rule, SW_SPECIAL_SIGRETURN) ||
				      sw_entry_is(rule, SW_SPECIAL_COROUTINE_END);

	if (rule)
		sw_tracer_report(tracer, tracer->pc,
				 tracer->mark | (is_pushed_without_call ? SW_MARK_EXACT_PC : 0));
	return rule;
}

/* On an unknown stack it goes on for as long as rules are cached, so that one copy serves many. */
static SW_NOINLINE void leave_frames(struct sw_tracer *tracer, sw_entry rule)
{
	struct window window = { 0 };

	do {
		tracer->stop = (sw_u8)leave_frame(tracer, &window, rule);
		if (sw_tracer_is_full(tracer) && tracer->stop != SW_STOP_COMPLETE)
			tracer->stop = SW_STOP_DEPTH;
	} while (!tracer->stop && !sw_range_has(tracer->stack, tracer->sp, 1) &&
		 (rule = report_if_cached(tracer)));
	if (window.copy)
		sw_scratch_return(&window.copy->slot, sizeof(*window.copy));
}

void sw_tracer_step(struct sw_tracer *tracer)
{
	sw_entry rule = report_if_cached(tracer);

	if (!rule)
		rule = sw_tracer_consult_core(tracer);
	if (rule)
		leave_frames(tracer, rule);
}
