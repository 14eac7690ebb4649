/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The loop: report a frame, step to its caller by the cheapest means that serves, examine that. */
#include "walk.h"
#include "examine.h"
#include "guess.h"
#include "step.h"

static sw_addr sw_frame_pointer(const struct sw_cpu *cpu, const struct sw_registers *registers)
{
	return sw_register_known(registers, cpu->fp) ? registers->values[cpu->fp] : 0;
}

/* Makes the frame in walk->anchor the current one. */
static enum sw_stop sw_enter_anchor(struct sw_walk *walk, sw_addr return_slot, unsigned mark)
{
	const struct sw_cpu *cpu = walk->cpu;
	enum sw_stop stop;

	walk->pc = walk->anchor.pc;
	walk->sp = walk->anchor.values[cpu->sp];
	walk->fp = sw_frame_pointer(cpu, &walk->anchor);
	walk->return_slot = return_slot;
	walk->mark = (sw_u8)mark;
	walk->lag = 0;
	walk->reported = 0;
	stop = sw_examine_frame(walk);
	walk->anchor.pc = walk->pc;
	walk->anchor_mark = walk->mark;
	return stop;
}

/* Brings the anchor up to the current frame. It overwrites walk->rule, to spare the stack. */
static sw_bool sw_replay(struct sw_walk *walk, struct sw_registers *scratch)
{
	for (; walk->lag; walk->lag--) {
		sw_addr slot;

		walk->has_rule = 0;
		walk->ops->find_rule(walk, sw_frame_site(walk->anchor.pc, walk->anchor_mark),
				     &walk->rule);
		if (walk->rule.kind != SW_RULE_FRAME ||
		    sw_step(walk, &walk->rule, &walk->anchor, scratch, &slot) ||
		    !sw_unhook(walk, slot, scratch->values[walk->cpu->sp],
			       sw_frame_pointer(walk->cpu, scratch), &scratch->pc))
			return 0;
		walk->anchor = *scratch;
		walk->anchor_mark = 0;
	}
	walk->anchor_mark = walk->mark;
	return walk->anchor.pc == walk->pc && walk->anchor.values[walk->cpu->sp] == walk->sp;
}

/* Moves the anchor to the current frame without a replay, at the price of the other registers. */
static void sw_drop_anchor(struct sw_walk *walk)
{
	walk->anchor.pc = walk->pc;
	walk->anchor.known = 0;
	walk->presumed = 0;
	sw_register_set(&walk->anchor, walk->cpu->sp, walk->sp);
	if (walk->fp)
		sw_register_set(&walk->anchor, walk->cpu->fp, walk->fp);
	walk->anchor_mark = walk->mark;
	walk->lag = 0;
}

static sw_bool sw_makes_progress(struct sw_walk *walk, const struct sw_registers *caller,
				 sw_addr slot)
{
	const struct sw_rule *rule = &walk->rule;
	sw_addr sp = caller->values[walk->cpu->sp];

	/* A rule that takes its pc from outside the frame could climb for ever on one value. */
	if (sp > walk->sp)
		return (slot >= walk->sp && slot < sp) || ++walk->descents <= SW_MAX_DESCENTS;
	if (sp == walk->sp && caller->pc == walk->pc)
		return 0;
	/* Only these may leave sp where it is, or on another stack. */
	if (!(rule->flags & SW_RULE_INTERRUPT) && rule->cfa.kind != SW_CFA_LOAD &&
	    rule->return_address.kind != SW_LOCATION_REGISTER_PLUS &&
	    !sw_rule_save(rule, walk->cpu->sp))
		return 0;
	return ++walk->descents <= SW_MAX_DESCENTS;
}

/* Execution stands where no rule is, as after a call through a bad pointer. */
static enum sw_stop sw_step_by_call(struct sw_walk *walk, struct sw_registers *caller)
{
	sw_addr slot;

	if (walk->lag || !sw_prove_caller(walk, caller, &slot))
		return SW_STOP_NO_DATA;
	walk->anchor = *caller;
	return sw_enter_anchor(walk, slot, SW_METHOD_CALL | (walk->mark & SW_MARK_INEXACT));
}

static enum sw_stop sw_step_by_rule(struct sw_walk *walk, struct sw_registers *caller)
{
	unsigned mark = walk->mark & SW_MARK_INEXACT;
	enum sw_stop stop;
	sw_addr slot;

	if (!walk->has_rule)
		sw_fetch_rule(walk);
	if (walk->rule.kind == SW_RULE_NONE)
		return sw_step_by_call(walk, caller);
	if (walk->rule.kind != SW_RULE_FRAME)
		return walk->rule.kind == SW_RULE_END ? SW_STOP_COMPLETE : SW_STOP_UNSUPPORTED;
	if (walk->lag && sw_rule_is_self_contained(walk->cpu, &walk->rule)) {
		sw_drop_anchor(walk);
	} else if (walk->lag) {
		if (!sw_replay(walk, caller))
			sw_drop_anchor(walk);
		sw_fetch_rule(walk);
		if (walk->rule.kind != SW_RULE_FRAME)
			return SW_STOP_NO_DATA;
	}
	stop = sw_step(walk, &walk->rule, &walk->anchor, caller, &slot);
	if (stop)
		return stop;
	if (!sw_makes_progress(walk, caller, slot))
		return SW_STOP_NO_PROGRESS;
	if (walk->rule.flags & SW_RULE_INTERRUPT)
		mark |= SW_METHOD_INTERRUPT | SW_MARK_EXACT_PC;
	else
		mark |= walk->rule_method;
	walk->anchor = *caller;
	return sw_enter_anchor(walk, slot, mark);
}

static sw_bool sw_guess_may_help(enum sw_stop stop)
{
	return stop == SW_STOP_NO_DATA || stop == SW_STOP_UNSUPPORTED ||
	       stop == SW_STOP_LOST_REGISTER;
}

static sw_bool sw_step_by_guess(struct sw_walk *walk, struct sw_registers *caller)
{
	enum sw_method method;
	sw_addr slot;

	if (!sw_replay(walk, caller))
		sw_drop_anchor(walk);
	if (!sw_guess_caller(walk, caller, &slot, &method))
		return 0;
	if (!walk->guess_cause)
		walk->guess_cause = walk->stop;
	walk->presumed = 0;
	walk->anchor = *caller;
	walk->stop = sw_enter_anchor(walk, slot, (unsigned)method | SW_MARK_INEXACT);
	return 1;
}

static void sw_report(struct sw_walk *walk, struct sw_frames *frames)
{
	walk->reported = 1;
	if (walk->code.flags & SW_CODE_HIDDEN) {
		if (++walk->hidden_run > SW_MAX_HIDDEN_FRAMES)
			walk->stop = SW_STOP_NO_PROGRESS;
		return;
	}
	walk->hidden_run = 0;
	frames->pcs[frames->count] = walk->pc;
	frames->marks[frames->count++] = walk->mark;
}

/* False if the current frame needs the general step. */
static sw_bool sw_try_plain_steps(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_addr sp = walk->sp;

	if (!walk->plain.cfa || !walk->ops->run_plain || !walk->cache)
		return 0;
	if (!sw_range_has(walk->stack, sp, 1) && !walk->ops->find_stack(walk, sp, &walk->stack))
		walk->stack.size = 0;
	if (walk->ops->run_plain(walk, frames, limit)) {
		walk->reported = 0;
		walk->stop = sw_examine_frame(walk);
	}
	return walk->sp != sp;
}

SW_API void sw_walk_start(struct sw_walk *walk, sw_addr return_slot)
{
	walk->guess_cause = SW_STOP_NONE;
	walk->gap_site = 0;
	walk->stack.size = 0;
	walk->code.flags = 0;
	walk->descents = 0;
	walk->hidden_run = 0;
	walk->guess_work = 0;
	walk->hard_frame_count = 0;
	walk->presumed = 0;
	walk->stop = sw_enter_anchor(walk, return_slot,
				     SW_METHOD_REGISTERS | (return_slot ? 0 : SW_MARK_EXACT_PC));
}

SW_API void sw_walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	struct sw_registers caller;

	while (frames->count < limit) {
		if (walk->stop) {
			if (!walk->may_guess || !sw_guess_may_help(walk->stop) ||
			    !sw_step_by_guess(walk, &caller))
				return;
		} else if (!walk->reported) {
			sw_report(walk, frames);
		} else if (!sw_try_plain_steps(walk, frames, limit)) {
			walk->stop = sw_step_by_rule(walk, &caller);
			if (!walk->gap_site && sw_guess_may_help(walk->stop))
				walk->gap_site = sw_frame_site(walk->pc, walk->mark);
		}
	}
	/* A stack that just fits is whole. */
	if (!walk->stop && walk->reported && walk->has_rule && walk->rule.kind == SW_RULE_END)
		walk->stop = SW_STOP_COMPLETE;
}

SW_API const struct sw_registers *sw_walk_registers(struct sw_walk *walk)
{
	struct sw_registers scratch;

	if (sw_replay(walk, &scratch))
		return &walk->anchor;
	sw_drop_anchor(walk);
	return SW_NULL;
}
