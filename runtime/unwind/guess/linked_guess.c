/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The guesses for a CPU with a link register, in the order of doc/internals/fallback.md. */
#include "linked.h"
#include "../check_frame.h"
#include "guess.h"
#include "predict.h"
#include "emulate.h"
#include "../step.h"

#define SW_MAX_STEPS_OF_PATH 768
#define SW_MAX_PROLOGUE_DISTANCE 16384 /* bytes */
#define SW_MAX_PROLOGUES 3

struct sw_guess {
	struct sw_walk *walk;
	struct sw_registers *caller;
	sw_addr slot;
	sw_bool sp_is_bound;
};

/* Could the caller's pc be a return address? */
static sw_bool sw_is_plausible(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_registers *caller = guess->caller;
	struct sw_return to = { guess->slot, caller->values[cpu->sp],
				sw_register_known(caller, cpu->fp) ? caller->values[cpu->fp] : 0 };
	struct sw_call_site site;
	struct sw_code code;

	if (to.sp < walk->frame.sp ||
	    (to.sp == walk->frame.sp && !(walk->frame.mark & SW_MARK_EXACT_PC)))
		return 0;
	return sw_classify_address(walk, &to, caller->pc, &site) >= SW_WORD_UNREADABLE_CODE ||
	       (walk->given.ops->find_code(walk, sw_pc_address(cpu, caller->pc), &code) &&
		sw_spend(walk, SW_READ_WORK) && sw_is_sigreturn(walk, caller->pc));
}

static sw_bool sw_try_rule(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;

	return walk->frame.rule.kind == SW_RULE_FRAME &&
	       !sw_step(walk, &walk->frame.rule, &walk->anchor.registers, guess->caller,
			&guess->slot) &&
	       sw_is_plausible(guess);
}

/*
 * Past a call that never returns lies another function. That one saves and restores a link
 * register which the call has made unknown, so such a path fails by itself.
 */
static sw_bool sw_try_path(struct sw_guess *guess, unsigned *steps)
{
	struct sw_walk *walk = guess->walk;
	enum sw_event event;

	sw_emulator_begin(walk, guess->caller);
	while ((event = sw_emulate(walk, guess->caller, steps)) == SW_EVENT_CALL)
		sw_emulator_pass_call(walk, guess->caller);
	guess->slot = walk->scratch.emulator.link_slot;
	return (event == SW_EVENT_RETURNED ||
		(event == SW_EVENT_STUB && sw_emulator_return(walk, guess->caller))) &&
	       sw_is_plausible(guess);
}

static sw_bool sw_try_return(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;
	unsigned left = SW_MAX_STEPS_TO_RETURN;

	for (unsigned path = 0; left && path < SW_MAX_PATHS; path++) {
		unsigned allowed = left < SW_MAX_STEPS_OF_PATH ? left : SW_MAX_STEPS_OF_PATH;
		unsigned steps = allowed;
		sw_bool returned = sw_try_path(guess, &steps);

		left -= allowed - steps;
		if (!sw_spend(walk, allowed - steps) || returned ||
		    !walk->scratch.emulator.has_chosen)
			return returned;
	}
	return 0;
}

static sw_bool sw_try_prologue(struct sw_guess *guess, sw_addr start)
{
	struct sw_walk *walk = guess->walk;

	return (sw_prologue_rule(walk, start, 1, guess->caller) && sw_try_rule(guess)) ||
	       (!walk->frame.sp_is_bound && sw_prologue_rule(walk, start, 0, guess->caller) &&
		sw_try_rule(guess));
}

static sw_bool sw_try_link(struct sw_guess *guess)
{
	guess->walk->given.cpu->entry_rule(guess->walk->given.cpu, &guess->walk->frame.rule);
	return sw_try_rule(guess);
}

/* The store of the link register is still ahead, so that register holds the return address. */
static sw_bool sw_try_prologue_ahead(struct sw_guess *guess, sw_addr link_save)
{
	struct sw_walk *walk = guess->walk;
	sw_addr start = sw_prologue_start(walk, link_save);

	return start < walk->frame.pc && walk->frame.pc <= link_save ? sw_try_prologue(guess, start)
								     : sw_try_link(guess);
}

static sw_bool sw_try_prologues_behind(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;
	sw_addr limit = walk->frame.pc > SW_MAX_PROLOGUE_DISTANCE
				? walk->frame.pc - SW_MAX_PROLOGUE_DISTANCE
				: 0;
	sw_addr link_save = sw_find_link_save(walk, walk->frame.pc, limit), entry;

	/* A leaf does not store the link register, but the call before it shows the entry. */
	if ((walk->frame.mark & SW_MARK_EXACT_PC) && sw_link_call_target(walk, &entry) &&
	    entry > link_save && entry >= limit && entry <= walk->frame.pc &&
	    sw_try_prologue(guess, entry))
		return 1;
	for (unsigned i = 0; link_save; i++) {
		if (sw_try_prologue(guess, sw_prologue_start(walk, link_save)))
			return 1;
		link_save =
			i + 1 < SW_MAX_PROLOGUES ? sw_find_link_save(walk, link_save, limit) : 0;
	}
	return 0;
}

/* The address of a record with this layout, or 0 if the current frame can have none. */
static sw_addr sw_record_address(const struct sw_walk *walk, const struct sw_record_layout *layout)
{
	sw_addr fp = walk->anchor.registers.values[layout->fp];

	return layout->mode == (walk->frame.pc & walk->given.cpu->mode_mask) &&
			       sw_register_known(&walk->anchor.registers, layout->fp) &&
			       fp >= walk->frame.sp && !(fp & (walk->given.cpu->word_size - 1U))
		       ? fp
		       : 0;
}

static sw_bool sw_try_slot(struct sw_guess *guess, sw_addr slot, sw_addr sp)
{
	struct sw_walk *walk = guess->walk;

	guess->slot = slot;
	guess->sp_is_bound = walk->given.cpu->records_float;
	sw_register_set(guess->caller, walk->given.cpu->sp, sp);
	if (!sw_spend(walk, 1) || !sw_peek_stack(walk, slot, &guess->caller->pc))
		return 0;
	guess->caller->pc = sw_unsigned_pc(walk, guess->caller->pc);
	return sw_is_plausible(guess);
}

/* The function has perhaps left the other frame pointer alone, so both are passed on. */
static void sw_keep_frame_pointers(struct sw_guess *guess)
{
	*guess->caller = guess->walk->anchor.registers;
	guess->caller->known &= guess->walk->given.cpu->frame_pointers;
}

static sw_bool sw_try_records(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;

	for (unsigned i = 0; i < walk->given.cpu->record_count; i++) {
		const struct sw_record_layout *layout = &walk->given.cpu->records[i];
		sw_addr record = sw_record_address(walk, layout), fp;

		if (!record || !sw_peek_stack(walk, record + (sw_addr)layout->saved_fp, &fp))
			continue;
		sw_keep_frame_pointers(guess);
		sw_register_set(guess->caller, layout->fp, fp);
		if (sw_try_slot(guess, record + (sw_addr)layout->return_address,
				record + (sw_addr)layout->cfa))
			return 1;
	}
	return 0;
}

static sw_bool sw_try_sniffing(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;
	const struct sw_cpu *cpu = walk->given.cpu;
	sw_addr slot = walk->frame.sp, fp;

	sw_keep_frame_pointers(guess);
	for (unsigned i = 0; i < SW_MAX_SNIFFED_WORDS && sw_range_has(walk->stack, slot, 1);
	     i++, slot += cpu->word_size) {
		if (!sw_try_slot(guess, slot, slot + cpu->word_size))
			continue;
		if (cpu->records_float && sw_peek_stack(walk, slot - cpu->word_size, &fp))
			sw_register_set(guess->caller, cpu->fp, fp);
		return 1;
	}
	return 0;
}

static sw_bool sw_try_code(struct sw_guess *guess)
{
	struct sw_walk *walk = guess->walk;
	sw_bool exact_pc = walk->frame.mark & SW_MARK_EXACT_PC;
	struct sw_code code;

	if (exact_pc && !walk->given.ops->find_code(walk, sw_walk_site(walk), &code))
		return sw_try_link(guess);
	sw_emulator_init(walk);
	if (!walk->frame.sp_is_bound && sw_try_return(guess))
		return 1;
	if (exact_pc && walk->scratch.emulator.link_save &&
	    sw_try_prologue_ahead(guess, walk->scratch.emulator.link_save))
		return 1;
	/* A rule that holds only at calls mostly holds between them too. */
	sw_fetch_rule(walk);
	walk->frame.has_rule = 0;
	guess->sp_is_bound = walk->frame.rule.flags & SW_RULE_CFA_BOUND;
	if ((!walk->frame.sp_is_bound || sw_rebase_on_record(walk->given.cpu, &walk->frame.rule)) &&
	    sw_try_rule(guess))
		return 1;
	guess->sp_is_bound = 0;
	return sw_try_prologues_behind(guess) || (exact_pc && sw_try_link(guess));
}

static sw_bool sw_is_record_slot(const struct sw_walk *walk, sw_addr slot)
{
	for (unsigned i = 0; i < walk->given.cpu->record_count; i++) {
		const struct sw_record_layout *layout = &walk->given.cpu->records[i];
		sw_addr record = sw_record_address(walk, layout);

		if (record && slot == record + (sw_addr)layout->return_address)
			return 1;
	}
	return 0;
}

SW_API SW_NOINLINE sw_bool sw_guess_linked_caller(struct sw_walk *walk, struct sw_registers *caller,
						  sw_addr *return_slot, enum sw_method *method)
{
	struct sw_guess guess = { .walk = walk, .caller = caller };

	walk->frame.has_rule = 0;
	walk->anchor.presumed = 0;
	if (!sw_spend(walk, SW_READ_WORK) || !sw_enter_stack(walk, walk->frame.sp) ||
	    !(sw_try_code(&guess) || sw_try_records(&guess) || sw_try_sniffing(&guess)))
		return 0;
	*return_slot = guess.slot;
	*method = sw_is_record_slot(walk, guess.slot) ? SW_METHOD_FRAME_POINTER : SW_METHOD_SNIFF;
	walk->frame.sp_is_bound = guess.sp_is_bound;
	return 1;
}
