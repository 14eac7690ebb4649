/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The walk's loop: report a frame, step to its caller in the cheapest way, and check the result. */
#include "walk.h"
#include "check_frame.h"
#include "generated.h"
#include "guess/guess.h"
#include "guess/linked.h"
#include "step.h"

static void sw_check_new_frame(struct sw_walk *walk)
{
	walk->stop = sw_check_frame(walk);
	walk->frame.progress = SW_FRAME_CHECKED;
	if (SW_LINKED_CPUS && walk->frame.sp_is_bound &&
	    !sw_compact_is(walk->frame.compact, SW_SPECIAL_END))
		walk->frame.compact = 0;
	if (!walk->anchor.lag) {
		walk->anchor.registers.pc = walk->frame.pc;
		walk->anchor.mark = walk->frame.mark;
	}
}

/* Brings the anchor up to the current frame. It overwrites walk->frame.rule, to spare the stack. */
static sw_bool sw_replay(struct sw_walk *walk, struct sw_registers *scratch)
{
	for (; walk->anchor.lag; walk->anchor.lag--) {
		sw_addr slot;

		walk->frame.has_rule = 0;
		walk->given.ops->find_rule(
			walk,
			sw_frame_site(sw_pc_address(walk->given.cpu, walk->anchor.registers.pc),
				      walk->anchor.mark),
			&walk->frame.rule);
		if (walk->frame.rule.kind != SW_RULE_FRAME ||
		    sw_step(walk, &walk->frame.rule, &walk->anchor.registers, scratch, &slot) ||
		    !sw_unhook(walk, slot, scratch->values[walk->given.cpu->sp],
			       sw_frame_pointer(walk->given.cpu, scratch), &scratch->pc))
			return 0;
		walk->anchor.registers = *scratch;
		walk->anchor.mark = 0;
	}
	walk->anchor.mark = walk->frame.mark;
	return walk->anchor.registers.pc == walk->frame.pc &&
	       walk->anchor.registers.values[walk->given.cpu->sp] == walk->frame.sp;
}

/* Moves the anchor to the current frame without a replay, at the price of the other registers. */
static void sw_drop_anchor(struct sw_walk *walk)
{
	walk->anchor.registers.pc = walk->frame.pc;
	walk->anchor.registers.known = 0;
	walk->anchor.presumed = 0;
	sw_register_set(&walk->anchor.registers, walk->given.cpu->sp, walk->frame.sp);
	if (walk->frame.fp)
		sw_register_set(&walk->anchor.registers, walk->given.cpu->fp, walk->frame.fp);
	walk->anchor.mark = walk->frame.mark;
	walk->anchor.lag = 0;
}

/* Code that switches stacks, as a kernel does for an interrupt, may keep its frame pointer. */
static sw_bool sw_changes_stack_by_fp(const struct sw_walk *walk)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	return ((cpu->frame_pointers | 1U << cpu->fp) >> walk->frame.rule.cfa.base & 1) &&
	       !sw_range_has(walk->stack, walk->frame.sp, 1);
}

static sw_bool sw_makes_progress(struct sw_walk *walk, const struct sw_registers *caller,
				 sw_addr slot)
{
	const struct sw_rule *rule = &walk->frame.rule;
	sw_addr sp = caller->values[walk->given.cpu->sp];

	/* A rule that takes its pc from outside the frame could climb for ever on one value. */
	if (sp > walk->frame.sp)
		return (slot >= walk->frame.sp && slot < sp) || ++walk->descents <= SW_MAX_DESCENTS;
	if (sp == walk->frame.sp && caller->pc == walk->frame.pc)
		return 0;
	/* A function that has no frame yet keeps its return address in the link register. */
	if (sp == walk->frame.sp && !slot && sw_has_link(walk->given.cpu))
		return ++walk->descents <= SW_MAX_DESCENTS;
	/* Only these may leave sp where it is, or on another stack. */
	if (!(rule->flags & SW_RULE_INTERRUPT) && rule->cfa.kind != SW_CFA_LOAD &&
	    rule->cfa.kind != SW_CFA_GOROUTINE &&
	    rule->return_address.kind != SW_LOCATION_REGISTER_PLUS &&
	    !sw_rule_save(rule, walk->given.cpu->sp) && !sw_changes_stack_by_fp(walk))
		return 0;
	return ++walk->descents <= SW_MAX_DESCENTS;
}

/* Execution stands where no rule is, as after a call through a bad pointer. */
static enum sw_stop sw_step_by_call(struct sw_walk *walk, struct sw_registers *caller)
{
	sw_addr slot;

	if (walk->anchor.lag || sw_has_link(walk->given.cpu) ||
	    !sw_prove_caller(walk, caller, &slot))
		return SW_STOP_NO_DATA;
	walk->anchor.registers = *caller;
	sw_enter_anchor(walk, slot,
			SW_METHOD_CALL | (walk->frame.mark & (unsigned)SW_MARK_INEXACT));
	return SW_STOP_NONE;
}

static SW_NOINLINE sw_bool sw_leave_generated_code(struct sw_walk *walk,
						   struct sw_registers *caller, enum sw_trust least)
{
	const unsigned mark =
		least == SW_TRUST_FULL
			? SW_METHOD_FRAME_RECORD | (walk->frame.mark & (unsigned)SW_MARK_INEXACT)
			: (unsigned)SW_METHOD_FRAME_POINTER | SW_MARK_INEXACT;
	sw_addr slot;

	if (!sw_may_be_generated(walk))
		return 0;
	if (!sw_replay(walk, caller))
		sw_drop_anchor(walk);
	if (!sw_enter_stack(walk, walk->frame.sp) ||
	    sw_step_in_generated_code(walk, caller, &slot) < least)
		return 0;
	walk->anchor.presumed = 0;
	walk->anchor.registers = *caller;
	sw_enter_anchor(walk, slot, mark);
	return 1;
}

/* Enters the caller that walk->frame.rule has led to. */
SW_INLINE enum sw_stop sw_enter_caller(struct sw_walk *walk, struct sw_registers *caller,
				       sw_addr slot, enum sw_method method)
{
	unsigned mark = walk->frame.mark & SW_MARK_INEXACT;

	/* glibc's aarch64 lazy-binding resolver leaves out of its CFA what the PLT has pushed. */
	if (SW_LINKED_CPUS && walk->given.cpu->records_float &&
	    !(walk->frame.rule.flags & SW_RULE_INTERRUPT) &&
	    slot == caller->values[walk->given.cpu->sp] + walk->given.cpu->word_size)
		caller->values[walk->given.cpu->sp] = slot + walk->given.cpu->word_size;
	if (!sw_makes_progress(walk, caller, slot))
		return SW_STOP_NO_PROGRESS;
	if (walk->frame.rule.flags & SW_RULE_INTERRUPT)
		mark |= SW_METHOD_INTERRUPT | SW_MARK_EXACT_PC;
	else
		mark |= method;
	walk->frame.sp_is_bound = walk->frame.rule.flags & SW_RULE_CFA_BOUND;
	walk->anchor.registers = *caller;
	sw_enter_anchor(walk, slot, mark);
	return SW_STOP_NONE;
}

/* May the frame stand in a prologue or epilogue that its rule does not describe? */
static sw_bool sw_needs_settling(const struct sw_walk *walk)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_rule *rule = &walk->frame.rule;

	if (!sw_has_link(cpu) || !(walk->frame.mark & SW_MARK_EXACT_PC) || walk->anchor.lag ||
	    rule->kind == SW_RULE_END || (rule->flags & SW_RULE_INTERRUPT))
		return 0;
	/* A CFA in a scratch register was written for this very instruction, so trust it. */
	return rule->kind != SW_RULE_FRAME || (rule->flags & SW_RULE_AT_CALLS) ||
	       ((cpu->frame_pointers | 1U << cpu->sp) >> rule->cfa.base & 1);
}

static enum sw_stop sw_step_by_code(struct sw_walk *walk, struct sw_registers *caller)
{
	sw_bool has_rule = walk->frame.rule.kind != SW_RULE_NONE;
	enum sw_method method = has_rule ? walk->frame.rule_method : SW_METHOD_CALL;
	enum sw_stop stop;
	sw_addr slot;

	if (sw_settle_caller(walk, caller, &slot)) {
		/* In a prologue, a record that is yet to be stored may lie below sp. */
		if ((walk->frame.rule.flags & SW_RULE_CFA_BOUND) && !slot)
			caller->values[walk->given.cpu->sp] = walk->frame.sp;
		return sw_enter_caller(walk, caller, slot, method);
	}
	if (!sw_register_known(&walk->anchor.registers, walk->given.cpu->return_column))
		return SW_STOP_LOST_REGISTER;
	if (!has_rule || walk->scratch.emulator.doubts_rule)
		return SW_STOP_NO_DATA;
	sw_fetch_rule(walk);
	if (walk->frame.rule.kind != SW_RULE_FRAME || (walk->frame.rule.flags & SW_RULE_AT_CALLS))
		return walk->frame.rule.kind == SW_RULE_UNSUPPORTED ? SW_STOP_UNSUPPORTED
								    : SW_STOP_NO_DATA;
	stop = sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller, &slot);
	return stop ? stop : sw_enter_caller(walk, caller, slot, method);
}

/* Only the kernel promises that a function which saves a frame record also points fp at it. */
static sw_bool sw_do_without_sp(struct sw_walk *walk)
{
	return walk->frame.rule.cfa.base != walk->given.cpu->sp ||
	       (((walk->frame.code.flags & SW_CODE_TRUSTED) ||
		 (walk->frame.mark & SW_MARK_INEXACT)) &&
		sw_rebase_on_record(walk->given.cpu, &walk->frame.rule));
}

/* An interrupt of user space ends a kernel stack. The saved pc is enough to tell. */
static SW_NOINLINE sw_bool sw_interrupted_other_side(struct sw_walk *walk)
{
	const sw_addr slot = walk->frame.sp +
			     sw_special_offset(walk->frame.compact) * walk->given.cpu->word_size;
	struct sw_code code;
	sw_addr pc;

	return sw_read_stack(walk, slot & walk->given.cpu->address_mask, &pc) &&
	       walk->given.ops->find_code(walk, pc, &code) && (code.flags & SW_CODE_OTHER_SIDE);
}

/*
 * In a frame that it has realigned, gcc describes the saved registers by the frame pointer, and
 * goes on doing so after the epilogue has restored them. By then fp is the caller's, and outside
 * the frame.
 */
static void sw_drop_restored_saves(struct sw_walk *walk)
{
	const struct sw_registers *registers = &walk->anchor.registers;
	const unsigned fp = walk->given.cpu->fp;
	struct sw_rule *rule = &walk->frame.rule;
	sw_addr cfa;

	if (rule->cfa.kind != SW_CFA_REGISTER || rule->cfa.base == fp ||
	    (rule->flags & SW_RULE_INTERRUPT) || !sw_register_known(registers, rule->cfa.base))
		return;
	cfa = registers->values[rule->cfa.base] + (sw_addr)rule->cfa.offset;
	if (walk->frame.fp >= walk->frame.sp && walk->frame.fp < cfa)
		return;
	for (struct sw_location *save = rule->saves; save < rule->saves + rule->save_count; save++)
		if (save->kind == SW_LOCATION_AT_REGISTER && save->base == fp)
			*save = (struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS,
						      .base = save->target,
						      .target = save->target };
}

static enum sw_stop sw_step_by_rule(struct sw_walk *walk, struct sw_registers *caller)
{
	enum sw_stop stop;
	sw_addr slot;

	if (sw_compact_is(walk->frame.compact, SW_SPECIAL_END) ||
	    (sw_compact_is(walk->frame.compact, SW_SPECIAL_INTERRUPT) &&
	     sw_interrupted_other_side(walk)))
		return SW_STOP_COMPLETE;
	if (!walk->frame.has_rule)
		sw_fetch_rule(walk);
	if (sw_needs_settling(walk))
		return sw_step_by_code(walk, caller);
	if (walk->frame.rule.kind == SW_RULE_NONE)
		return sw_leave_generated_code(walk, caller, SW_TRUST_FULL)
			       ? SW_STOP_NONE
			       : sw_step_by_call(walk, caller);
	if (walk->frame.rule.kind != SW_RULE_FRAME)
		return walk->frame.rule.kind == SW_RULE_END ? SW_STOP_COMPLETE
							    : SW_STOP_UNSUPPORTED;
	if (walk->anchor.lag && sw_rule_is_self_contained(walk->given.cpu, &walk->frame.rule)) {
		sw_drop_anchor(walk);
	} else if (walk->anchor.lag) {
		if (!sw_replay(walk, caller))
			sw_drop_anchor(walk);
		sw_fetch_rule(walk);
		if (walk->frame.rule.kind != SW_RULE_FRAME)
			return SW_STOP_NO_DATA;
	}
	if (SW_LINKED_CPUS && walk->frame.sp_is_bound && !sw_do_without_sp(walk))
		return SW_STOP_LOST_REGISTER;
	if (walk->frame.mark & SW_MARK_EXACT_PC)
		sw_drop_restored_saves(walk);
	stop = sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller, &slot);
	if (!stop)
		stop = sw_enter_caller(walk, caller, slot, walk->frame.rule_method);
	/* A guess may have found the right caller and yet not its registers. */
	if (stop && (walk->frame.mark & SW_MARK_INEXACT) &&
	    walk->frame.rule.cfa.base != walk->given.cpu->sp)
		return SW_STOP_LOST_REGISTER;
	return stop;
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
	if (sw_has_link(walk->given.cpu) ? !sw_guess_linked_caller(walk, caller, &slot, &method)
					 : !sw_guess_caller(walk, caller, &slot, &method))
		return 0;
	walk->anchor.presumed = 0;
	walk->anchor.registers = *caller;
	sw_enter_anchor(walk, slot, (unsigned)method | SW_MARK_INEXACT);
	return 1;
}

static sw_bool sw_go_on_by_guess(struct sw_walk *walk, struct sw_registers *caller)
{
	if (!(walk->stop == SW_STOP_NO_DATA &&
	      sw_leave_generated_code(walk, caller, SW_TRUST_GUESS)) &&
	    !sw_step_by_guess(walk, caller))
		return 0;
	if (!walk->guess_cause)
		walk->guess_cause = walk->stop;
	walk->stop = SW_STOP_NONE;
	return 1;
}

static void sw_report(struct sw_walk *walk, struct sw_frames *frames)
{
	if (!(walk->frame.code.flags & SW_CODE_HIDDEN)) {
		sw_append_frame(walk, frames);
		return;
	}
	walk->frame.progress = SW_FRAME_REPORTED;
	if (++walk->hidden_run > SW_MAX_HIDDEN_FRAMES)
		walk->stop = SW_STOP_NO_PROGRESS;
}

/* False if the current frame needs the general step. */
static sw_bool sw_try_cached_steps(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_addr sp = walk->frame.sp;

	if (!(walk->frame.compact & SW_COMPACT_ORDINARY) || !walk->given.ops->run_cached ||
	    !walk->given.cache)
		return 0;
	walk->given.ops->run_cached(walk, frames, limit);
	return walk->frame.sp != sp;
}

SW_API void sw_walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	struct sw_registers caller SW_UNINITIALIZED;

	while (frames->count < limit) {
		if (walk->stop) {
			if (!walk->given.may_guess || !sw_guess_may_help(walk->stop) ||
			    !sw_go_on_by_guess(walk, &caller))
				return;
		} else if (walk->frame.progress == SW_FRAME_NEW) {
			sw_check_new_frame(walk);
		} else if (walk->frame.progress == SW_FRAME_CHECKED) {
			sw_report(walk, frames);
		} else if (!sw_try_cached_steps(walk, frames, limit)) {
			walk->stop = sw_step_by_rule(walk, &caller);
			if (!walk->gap_site && sw_guess_may_help(walk->stop))
				walk->gap_site = sw_walk_site(walk);
		}
	}
	/* A stack that just fits is whole. */
	if (!walk->stop && walk->frame.progress == SW_FRAME_REPORTED &&
	    (walk->frame.has_rule ? walk->frame.rule.kind == SW_RULE_END
				  : sw_compact_is(walk->frame.compact, SW_SPECIAL_END)))
		walk->stop = SW_STOP_COMPLETE;
}

SW_API const struct sw_registers *sw_walk_registers(struct sw_walk *walk)
{
	struct sw_registers scratch;

	if (sw_replay(walk, &scratch))
		return &walk->anchor.registers;
	sw_drop_anchor(walk);
	return SW_NULL;
}
