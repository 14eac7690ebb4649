/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "predict.h"
#include "../check_frame.h"
#include "emulate.h"

/* A path ends after so many jumps that lead to no new code, and a search when a path finds none. */
#define SW_MAX_REPEATS 12
#define SW_LOWEST_CODE 4096
#define SW_SMALL_FUNCTION 0x400
#define SW_LARGEST_FUNCTION 0x20000

SW_API enum sw_word sw_classify_address(struct sw_walk *walk, const struct sw_return *to,
					sw_addr pc, struct sw_call_site *site)
{
	struct sw_code code;

	if (pc < SW_LOWEST_CODE || !sw_unhook(walk, to->slot, to->sp, to->fp, &pc) ||
	    !walk->given.ops->find_code(walk, sw_frame_site(sw_pc_address(walk->given.cpu, pc), 0),
					&code) ||
	    (code.flags & SW_CODE_OTHER_SIDE) || !sw_spend(walk, SW_READ_WORK))
		return SW_WORD_DATA;
	if (!sw_read_call_site(walk, pc, site))
		return SW_WORD_UNREADABLE_CODE;
	if (!sw_is_call(walk->given.cpu, site))
		return SW_WORD_CODE;
	return sw_has_link(walk->given.cpu) || sw_may_call_code(walk, site, code.keys.range)
		       ? SW_WORD_RETURN_ADDRESS
		       : SW_WORD_CODE;
}

SW_API enum sw_word sw_classify_slot(struct sw_walk *walk, sw_addr slot, struct sw_call_site *site)
{
	const struct sw_return to = { .slot = slot, .sp = slot + walk->given.cpu->word_size };
	sw_addr pc;

	return sw_peek_stack(walk, slot, &pc) ? sw_classify_address(walk, &to, pc, site)
					      : SW_WORD_DATA;
}

/* Runs the emulator along one path after another, and pauses before every instruction. */
struct sw_search {
	struct sw_walk *walk;
	struct sw_registers *registers; /* before `instruction` */
	const struct sw_instruction *instruction;
	/* A function's entry and its sp there, or 0 to start from the current frame's registers. */
	sw_addr entry, entry_sp;
	unsigned steps_left;
	sw_bool path_has_ended;
};

static void sw_search_start(struct sw_search *search, sw_addr goal)
{
	struct sw_emulator *emulator = &search->walk->scratch.emulator;

	sw_emulator_init(search->walk);
	emulator->goal = goal;
	emulator->has_tried_new_side = 1;
	search->path_has_ended = 1;
}

/* False where the path ends. */
static sw_bool sw_search_execute(const struct sw_search *search)
{
	struct sw_registers *registers = search->registers;
	const unsigned sp = search->walk->given.cpu->sp;

	switch (sw_emulator_execute(search->walk, registers)) {
	case SW_EVENT_NONE:
		return sw_register_known(registers, sp);
	case SW_EVENT_CALL:
		sw_emulator_pass_call(search->walk, registers);
		return 1;
	case SW_EVENT_COMPUTED_JUMP:
		/* One of a switch's cases comes next, unless this is a stub with no frame. */
		registers->pc += search->instruction->length;
		return registers->values[sp] != search->entry_sp;
	default:
		return 0;
	}
}

/* Goes on to the next instruction. False when the paths or the steps have run out. */
static sw_bool sw_search_next(struct sw_search *search)
{
	struct sw_walk *walk = search->walk;
	struct sw_registers *registers = search->registers;
	const struct sw_emulator *emulator = &walk->scratch.emulator;

	if (!search->steps_left-- || !sw_spend(walk, 1))
		return 0;
	if (search->path_has_ended || emulator->repeats > SW_MAX_REPEATS ||
	    !sw_search_execute(search)) {
		if (!emulator->has_tried_new_side)
			return 0;
		search->path_has_ended = 0;
		sw_emulator_begin(walk, registers);
		if (search->entry) {
			registers->pc = search->entry;
			registers->known = 0;
			sw_register_set(registers, walk->given.cpu->sp, search->entry_sp);
		}
	}
	search->instruction = sw_emulator_decode(walk, registers->pc);
	return 1;
}

/* A tail call through a pointer, or a switch. */
static sw_bool sw_is_computed_jump(const struct sw_instruction *instruction)
{
	return instruction->operation == SW_OP_JUMP &&
	       (instruction->is_indirect || instruction->base != SW_NO_REGISTER);
}

/* Past a call that never returns lies another function, whose own calls are then misaligned. */
static sw_bool sw_has_strayed(const struct sw_cpu *cpu, sw_addr sp, sw_addr call_sp)
{
	return sp < call_sp && ((sp ^ call_sp) & cpu->call_alignment_mask);
}

/* The slot that holds the return address if this instruction leaves the function, or 0. */
static sw_addr sw_exit_slot(const struct sw_search *search, sw_addr call_sp)
{
	const struct sw_walk *walk = search->walk;
	const struct sw_instruction *instruction = search->instruction;
	sw_addr sp = search->registers->values[walk->given.cpu->sp];
	sw_bool returns = instruction->operation == SW_OP_RETURN;

	if (sp < walk->frame.sp || !(returns || sw_is_computed_jump(instruction)))
		return 0;
	/* Only the i386 lazy-binding resolver drops several words, and it jumps by returning. */
	if (returns && instruction->offset > walk->given.cpu->word_size)
		sp += walk->given.cpu->word_size + instruction->offset;
	if (sw_slot_is_aligned(walk->given.cpu, sp))
		return sp;
	/* With its frame still in place, this is the next function's return, or a switch. */
	return sp <= call_sp || (!returns && sp == walk->frame.sp) ? 0 : sp;
}

static sw_bool sw_uses_frame_pointer(const struct sw_search *search)
{
	unsigned fp = search->walk->given.cpu->fp;

	return search->instruction->base == fp && (sw_s64)search->instruction->offset < 0 &&
	       sw_register_known(search->registers, fp) &&
	       search->registers->values[fp] == search->walk->frame.fp;
}

/* Only the frame's own function, such as the lazy-binding resolver, knows where it has kept sp. */
static sw_bool sw_restores_own_sp(const struct sw_search *search)
{
	const struct sw_cpu *cpu = search->walk->given.cpu;
	const struct sw_registers *frame = &search->walk->anchor.registers;
	const unsigned base = search->instruction->base;

	return search->instruction->operation == SW_OP_SET &&
	       search->instruction->registers[0] == cpu->sp && base < SW_MAX_REGISTERS &&
	       base != cpu->sp && base != cpu->fp && sw_register_known(frame, base) &&
	       sw_register_known(search->registers, base) &&
	       search->registers->values[base] == frame->values[base];
}

static SW_NOINLINE sw_bool sw_search_return(struct sw_walk *walk, sw_addr goal,
					    struct sw_registers *caller,
					    struct sw_prediction *prediction)
{
	struct sw_search search = { .walk = walk,
				    .registers = caller,
				    .steps_left = SW_MAX_STEPS_TO_RETURN };
	sw_addr call_sp =
		walk->frame.mark & SW_MARK_EXACT_PC ? 0 : walk->frame.sp; /* at the first call */
	sw_bool is_own_code = 0;

	sw_search_start(&search, goal);
	while (sw_search_next(&search)) {
		sw_addr exit_slot = sw_exit_slot(&search, call_sp);
		struct sw_call_site site;
		enum sw_word word =
			exit_slot ? sw_classify_slot(walk, exit_slot, &site) : SW_WORD_DATA;

		prediction->saw_code |= search.instruction->operation != SW_OP_TRAP;
		prediction->uses_fp |= sw_uses_frame_pointer(&search);
		is_own_code |= sw_restores_own_sp(&search);
		if (word == SW_WORD_RETURN_ADDRESS) {
			prediction->slot = exit_slot;
			prediction->may_have_strayed = call_sp && !is_own_code;
			return 1;
		}
		if (word != SW_WORD_DATA && !prediction->slot &&
		    search.instruction->operation == SW_OP_RETURN &&
		    sw_slot_is_aligned(walk->given.cpu, exit_slot))
			prediction->slot = exit_slot;
		if (search.instruction->operation != SW_OP_CALL)
			continue;
		if (!call_sp)
			call_sp = caller->values[walk->given.cpu->sp];
		if (sw_has_strayed(walk->given.cpu, caller->values[walk->given.cpu->sp], call_sp))
			search.path_has_ended = 1;
	}
	return 0;
}

SW_API sw_bool sw_predict_return(struct sw_walk *walk, struct sw_registers *caller,
				 struct sw_prediction *prediction)
{
	/* Skipping ahead soon ends most functions; the likely side of each branch ends others. */
	return sw_search_return(walk, walk->frame.pc + SW_LARGEST_FUNCTION, caller, prediction) ||
	       sw_search_return(walk, 0, caller, prediction);
}

/* What a search from a function's entry has seen so far. */
struct sw_sightings {
	sw_addr distance; /* to the current frame's pc, from the last place that had no frame */
	sw_bool allocates, leaves, returns_elsewhere, contradicts;
};

static sw_bool sw_has_same_frame(const struct sw_search *search)
{
	const struct sw_walk *walk = search->walk;
	const struct sw_registers *registers = search->registers;

	return registers->values[walk->given.cpu->sp] == walk->frame.sp ||
	       (sw_register_known(registers, walk->given.cpu->fp) &&
		registers->values[walk->given.cpu->fp] == walk->frame.fp);
}

/* The fit, if this instruction settles it. */
static enum sw_fit sw_sight(const struct sw_search *search, struct sw_sightings *seen)
{
	const struct sw_walk *walk = search->walk;
	const struct sw_instruction *instruction = search->instruction;
	sw_addr pc = search->registers->pc, sp = search->registers->values[walk->given.cpu->sp];
	sw_bool frameless = sp == search->entry_sp;

	if (frameless && instruction->operation != SW_OP_RETURN &&
	    instruction->operation != SW_OP_JUMP)
		seen->distance = sw_walk_site(walk) - pc;
	seen->allocates |= instruction->operation == SW_OP_ALLOCATE;
	seen->returns_elsewhere |= instruction->operation == SW_OP_RETURN &&
				   !sw_range_has(walk->frame.code.keys.range, pc, 1);
	seen->leaves |= frameless && instruction->operation == SW_OP_JUMP &&
			instruction->base != SW_NO_REGISTER;
	if (walk->frame.mark & SW_MARK_EXACT_PC ? pc == walk->frame.pc
						: pc + instruction->length == walk->frame.pc) {
		if (sw_has_same_frame(search))
			return SW_FIT_SHOWN;
		if (seen->allocates && sp > walk->frame.sp)
			return SW_FIT_LIKELY;
		seen->contradicts = 1;
	}
	/* No jump leads to a case or a landing pad, but most calls are made from one depth. */
	if (frameless || seen->contradicts || !sw_has_same_frame(search) ||
	    !(instruction->operation == SW_OP_CALL || sw_is_computed_jump(instruction)))
		return SW_FIT_NONE;
	if (seen->distance < SW_SMALL_FUNCTION)
		return SW_FIT_SHOWN;
	if (seen->distance < SW_LARGEST_FUNCTION)
		return SW_FIT_LIKELY;
	/* A cold part lies far from its function, but in the same object. */
	return sw_range_has(walk->frame.code.keys.range, pc, 1) ? SW_FIT_PLAUSIBLE : SW_FIT_NONE;
}

static enum sw_fit sw_fit_when_unsettled(const struct sw_sightings *seen)
{
	if (seen->contradicts)
		return SW_FIT_NONE;
	/* A stub may lead anywhere, but another object's function seldom jumps here. */
	if (seen->leaves)
		return seen->returns_elsewhere ? SW_FIT_POOR : SW_FIT_POSSIBLE;
	return seen->distance < SW_LARGEST_FUNCTION ? SW_FIT_POOR : SW_FIT_NONE;
}

SW_API SW_NOINLINE void sw_weigh_entry(struct sw_walk *walk, sw_addr entry,
				       struct sw_candidate *candidate, struct sw_registers *scratch)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_sightings seen = { .distance = ~(sw_addr)0 };
	struct sw_search search = { .walk = walk,
				    .registers = scratch,
				    .entry = entry,
				    .entry_sp = candidate->slot,
				    .steps_left = SW_MAX_STEPS_FROM_ENTRY };

	candidate->fp_slot = 0;
	sw_search_start(&search, sw_walk_site(walk));
	while (sw_search_next(&search)) {
		candidate->fit = sw_sight(&search, &seen);
		candidate->distance = seen.distance;
		if (candidate->fit)
			return;
		if (search.instruction->operation == SW_OP_STORE &&
		    search.instruction->registers[0] == cpu->fp && !candidate->fp_slot)
			candidate->fp_slot = scratch->values[cpu->sp] + search.instruction->offset;
	}
	candidate->fp_slot = 0;
	candidate->fit = sw_fit_when_unsettled(&seen);
}
