/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* doc/internals/fallback.md gives the order of the guesses, and the reasons. */
#include "guess.h"
#include "../check_frame.h"
#include "emulate.h"
#include "predict.h"
#include "../step.h"

#define SW_HARD_WORK 1024
#define SW_MAX_SAVED_REGISTERS 6
#define SW_MAX_REALIGNMENT 256
#define SW_MAX_RIVALS 64 /* return addresses weighed after the first that might do */

static sw_bool sw_is_outside_code(struct sw_walk *walk)
{
	struct sw_code code;

	return (walk->frame.mark & SW_MARK_EXACT_PC) &&
	       !walk->given.ops->find_code(walk, walk->frame.pc, &code);
}

/* Steps as from a function's first instruction, if that gives an address after a call. */
static sw_bool sw_step_from_entry(struct sw_walk *walk, struct sw_registers *caller, sw_addr *slot,
				  struct sw_call_site *site)
{
	struct sw_code code;
	sw_addr pc;

	walk->frame.has_rule = 0;
	walk->given.cpu->entry_rule(walk->given.cpu, &walk->frame.rule);
	if (sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller, slot))
		return 0;
	pc = caller->pc;
	return sw_unhook(walk, *slot, *slot + walk->given.cpu->word_size, 0, &pc) &&
	       walk->given.ops->find_code(walk, sw_frame_site(pc, 0), &code) &&
	       sw_read_call_site(walk, pc, site) && sw_is_call(walk->given.cpu, site);
}

/* A return to a smashed address leaves it just below sp, and sp as it was before some call. */
static sw_bool sw_may_have_returned_here(struct sw_walk *walk)
{
	sw_addr below;

	return !sw_slot_is_aligned(walk->given.cpu, walk->frame.sp) &&
	       (!sw_peek_stack(walk, walk->frame.sp - walk->given.cpu->word_size, &below) ||
		below == walk->frame.pc);
}

SW_API SW_NOINLINE sw_bool sw_prove_caller(struct sw_walk *walk, struct sw_registers *caller,
					   sw_addr *return_slot)
{
	struct sw_call_site site;

	return sw_is_outside_code(walk) && sw_step_from_entry(walk, caller, return_slot, &site) &&
	       sw_call_came_here(walk, &site) && !sw_may_have_returned_here(walk);
}

/* The slots of the frame record that fp points at, if it looks like one. */
static struct sw_candidate sw_find_record(struct sw_walk *walk)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_candidate record = { 0 };
	struct sw_call_site site;
	sw_addr cfa;

	if (walk->frame.fp < walk->frame.sp || (walk->frame.fp & (cpu->word_size - 1U)))
		return record;
	cpu->frame_record_rule(cpu, &walk->frame.rule);
	cfa = walk->frame.fp + (sw_addr)walk->frame.rule.cfa.offset;
	record.slot = cfa + (sw_addr)walk->frame.rule.return_address.offset;
	record.fp_slot = cfa + (sw_addr)sw_rule_save(&walk->frame.rule, cpu->fp)->offset;
	switch (sw_classify_slot(walk, record.slot, &site)) {
	case SW_WORD_DATA:
		return (struct sw_candidate){ 0 };
	case SW_WORD_CODE:
		record.fit = sw_is_sigreturn(walk, site.end) ? SW_FIT_LIKELY : SW_FIT_NONE;
		return record;
	default:
		record.fit = SW_FIT_LIKELY;
		return record;
	}
}

static void sw_weigh_call(struct sw_walk *walk, const struct sw_call_site *site,
			  struct sw_candidate *candidate, struct sw_registers *scratch)
{
	sw_bool aligned = sw_slot_is_aligned(walk->given.cpu, candidate->slot);
	sw_addr entry;

	if (sw_spend(walk, SW_READ_WORK) && sw_call_target(walk, site, &entry))
		sw_weigh_entry(walk, entry, candidate, scratch);
	/* Code that cannot be followed is often a probe's breakpoint, on a function's entry. */
	else if (aligned && candidate->slot == walk->frame.sp &&
		 (walk->frame.mark & SW_MARK_EXACT_PC))
		candidate->fit = SW_FIT_LIKELY;
	else
		candidate->fit = aligned ? SW_FIT_POSSIBLE : SW_FIT_POOR;
}

/* Of two functions that start before the pc, only the later can hold it. */
static sw_bool sw_fits_better(const struct sw_candidate *a, const struct sw_candidate *b)
{
	return a->fit > b->fit ||
	       (a->fit == SW_FIT_LIKELY && b->fit == SW_FIT_LIKELY && a->distance < b->distance);
}

/* Searches upwards from sp, to `end` at most, for the word that fits best. */
static struct sw_candidate sw_sniff(struct sw_walk *walk, sw_addr end, struct sw_registers *scratch)
{
	struct sw_candidate best = { 0 };
	sw_addr slot = walk->frame.sp;
	unsigned rivals = 0;

	for (unsigned i = 0; i < SW_MAX_SNIFFED_WORDS; i++, slot += walk->given.cpu->word_size) {
		struct sw_candidate candidate = { .slot = slot };
		struct sw_call_site site;
		enum sw_word word;

		if (slot >= end || !sw_spend(walk, 1))
			break;
		word = sw_classify_slot(walk, slot, &site);
		if (word == SW_WORD_RETURN_ADDRESS)
			sw_weigh_call(walk, &site, &candidate, scratch);
		else if (word == SW_WORD_CODE && sw_slot_is_aligned(walk->given.cpu, slot) &&
			 sw_spend(walk, SW_READ_WORK) && sw_is_sigreturn(walk, site.end))
			candidate.fit = SW_FIT_POSSIBLE;
		if (sw_fits_better(&candidate, &best))
			best = candidate;
		rivals += best.fit && word == SW_WORD_RETURN_ADDRESS;
		if (best.fit == SW_FIT_SHOWN || rivals > SW_MAX_RIVALS)
			break;
	}
	return best;
}

/* A function that leaves fp alone shows an outer frame's record, whose call went elsewhere. */
static void sw_doubt_record(struct sw_walk *walk, struct sw_candidate *record,
			    struct sw_registers *scratch)
{
	struct sw_candidate call = { .slot = record->slot };
	struct sw_call_site site;

	if (sw_classify_slot(walk, record->slot, &site) != SW_WORD_RETURN_ADDRESS)
		return;
	sw_weigh_call(walk, &site, &call, scratch);
	if (call.fit == SW_FIT_NONE)
		record->fit = SW_FIT_POOR;
	else if (call.fit > record->fit)
		record->fit = call.fit;
}

/* For when the code leads to no return address. */
static struct sw_candidate sw_weigh_stack(struct sw_walk *walk, struct sw_candidate record,
					  const struct sw_prediction *prediction,
					  struct sw_registers *scratch)
{
	sw_addr end = walk->stack.start + walk->stack.size, pushed = prediction->slot;
	struct sw_candidate favourite = record, sniffed;

	if (record.fit && prediction->saw_code && !prediction->uses_fp)
		favourite.fit = SW_FIT_POSSIBLE;
	if (pushed && (!record.fit || pushed < record.slot))
		favourite = (struct sw_candidate){ .slot = pushed, .fit = SW_FIT_LIKELY };
	else if (record.fit)
		sw_doubt_record(walk, &favourite, scratch);
	if (favourite.fit == SW_FIT_SHOWN)
		return favourite;
	sniffed = sw_sniff(walk, favourite.fit ? favourite.slot : end, scratch);
	return sniffed.fit >= favourite.fit ? sniffed : favourite;
}

/* The caller's fp, for a frame whose code was not followed to its end. */
static void sw_recover_fp(struct sw_walk *walk, struct sw_candidate chosen,
			  struct sw_registers *caller)
{
	sw_addr fp = walk->frame.fp;

	caller->known = 0;
	if (chosen.fp_slot >= walk->frame.sp ? sw_peek_stack(walk, chosen.fp_slot, &fp)
					     : fp > chosen.slot && sw_range_has(walk->stack, fp, 1))
		sw_register_set(caller, walk->given.cpu->fp, fp);
}

/* The slot of a frame like one that this walk has already worked hard for, or 0. */
static sw_addr sw_recall_slot(struct sw_walk *walk)
{
	struct sw_call_site site;

	for (unsigned i = 0; i < walk->scratch.hard_frame_count && i < SW_HARD_FRAMES; i++) {
		sw_addr slot = walk->frame.sp + walk->scratch.hard_frames[i].slot_offset;

		if (walk->scratch.hard_frames[i].pc == (sw_u32)walk->frame.pc &&
		    sw_classify_slot(walk, slot, &site) == SW_WORD_RETURN_ADDRESS)
			return slot;
	}
	return 0;
}

/*
 * A function that realigns its stack builds its frame record from a copy of the return address,
 * and saves its caller's sp among the registers below. Gives the slot of the original, if so.
 */
static sw_addr sw_original_slot(struct sw_walk *walk, sw_addr slot)
{
	sw_addr word = walk->given.cpu->word_size, copy, caller_sp, original;

	if (!sw_peek_stack(walk, slot, &copy))
		return slot;
	for (unsigned i = 1; i <= SW_MAX_SAVED_REGISTERS; i++)
		if (sw_peek_stack(walk, walk->frame.fp - i * word, &caller_sp) &&
		    caller_sp - slot - 2 * word < SW_MAX_REALIGNMENT &&
		    sw_peek_stack(walk, caller_sp - word, &original) && original == copy)
			return caller_sp - word;
	return slot;
}

/*
 * Past a call that never returns lies another function, whose return may use a stale address. That
 * is suspected if the address's call went to a function of another object, which does not lead
 * here. As it might still end in a tail call, only a rival with evidence replaces it.
 */
static SW_NOINLINE struct sw_candidate sw_find_rival(struct sw_walk *walk, sw_addr slot)
{
	const struct sw_range here = walk->frame.code.keys.range;
	struct sw_candidate candidate = { .slot = slot }, none = { 0 };
	struct sw_registers scratch;
	struct sw_call_site site;
	sw_addr pc, entry;

	if (!here.size || !sw_peek_stack(walk, slot, &pc) || sw_range_has(here, pc, 1) ||
	    !sw_spend(walk, SW_READ_WORK) || !sw_read_call_site(walk, pc, &site) ||
	    !sw_call_target(walk, &site, &entry) || sw_range_has(here, entry, 1))
		return none;
	sw_weigh_entry(walk, entry, &candidate, &scratch);
	if (candidate.fit)
		return none;
	candidate = sw_sniff(walk, slot, &scratch);
	return candidate.fit >= SW_FIT_PLAUSIBLE ? candidate : none;
}

/* Gives the slot of the return address, or 0, and what is known of the caller's registers. */
static sw_addr sw_choose_slot(struct sw_walk *walk, struct sw_candidate record,
			      struct sw_registers *caller)
{
	struct sw_candidate chosen = { .slot = sw_recall_slot(walk) };
	struct sw_prediction prediction = { 0 };

	if (!chosen.slot && sw_predict_return(walk, caller, &prediction)) {
		caller->known &= walk->given.cpu->callee_saved;
		if (prediction.may_have_strayed)
			chosen = sw_find_rival(walk, prediction.slot);
		if (!chosen.fit)
			return prediction.slot;
	} else if (!chosen.slot) {
		chosen = sw_weigh_stack(walk, record, &prediction, caller);
		if (!chosen.fit)
			return 0;
	}
	sw_recover_fp(walk, chosen.slot == record.slot ? record : chosen, caller);
	return chosen.slot == record.slot ? sw_original_slot(walk, record.slot) : chosen.slot;
}

SW_API SW_NOINLINE sw_bool sw_guess_caller(struct sw_walk *walk, struct sw_registers *caller,
					   sw_addr *return_slot, enum sw_method *method)
{
	unsigned work_before = walk->scratch.work;
	struct sw_candidate record;
	struct sw_call_site site;

	*method = SW_METHOD_SNIFF;
	if (!sw_spend(walk, SW_READ_WORK))
		return 0;
	if (sw_is_outside_code(walk) && sw_step_from_entry(walk, caller, return_slot, &site))
		return 1;
	if (!sw_enter_stack(walk, walk->frame.sp))
		return 0;
	walk->frame.has_rule = 0;
	record = sw_find_record(walk);
	*return_slot = sw_choose_slot(walk, record, caller);
	if (!*return_slot || !sw_peek_stack(walk, *return_slot, &caller->pc))
		return 0;
	if (*return_slot == record.slot)
		*method = SW_METHOD_FRAME_POINTER;
	if (walk->scratch.work - work_before > SW_HARD_WORK)
		walk->scratch.hard_frames[walk->scratch.hard_frame_count++ % SW_HARD_FRAMES] =
			(struct sw_hard_frame){ (sw_u32)walk->frame.pc,
						(sw_u32)(*return_slot - walk->frame.sp) };
	sw_register_set(caller, walk->given.cpu->sp, *return_slot + walk->given.cpu->word_size);
	return 1;
}
