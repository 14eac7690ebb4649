/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "predict.h"
#include "trace.h"

#define SW_LOWEST_CODE 4096
#define SW_LARGEST_FUNCTION 0x20000

SW_API enum sw_word sw_classify_slot(struct sw_walk *walk, sw_addr slot, struct sw_call_site *site)
{
	struct sw_code code;
	sw_addr pc;

	if (!sw_peek_stack(walk, slot, &pc))
		return SW_WORD_DATA;
	pc &= ~walk->cpu->signature_mask;
	if (pc < SW_LOWEST_CODE || (walk->ops->unhook && !walk->ops->unhook(walk, slot, &pc)) ||
	    !walk->ops->find_code(walk, sw_frame_site(pc, 0), &code) ||
	    (code.flags & SW_CODE_OTHER_SIDE) || !sw_spend(walk, SW_READ_WORK))
		return SW_WORD_DATA;
	if (!sw_read_call_site(walk, pc, site))
		return SW_WORD_UNREADABLE_CODE;
	return walk->cpu->ends_in_call(site->code + site->size, site->size) ? SW_WORD_RETURN_ADDRESS
									    : SW_WORD_CODE;
}

/* A jump to where the code does not say is a tail call, unless it is a switch. */
static sw_bool sw_may_leave_function(const struct sw_instruction *instruction)
{
	return instruction->operation == SW_OP_JUMP &&
	       (instruction->loads || instruction->base != SW_NO_REGISTER);
}

SW_API SW_NOINLINE sw_bool sw_predict_return(struct sw_walk *walk, struct sw_registers *caller,
					     sw_addr *slot)
{
	struct sw_trace trace;
	struct sw_call_site site;
	sw_addr call_sp = walk->mark & SW_MARK_EXACT_PC ? 0 : walk->sp;

	*slot = 0;
	caller->pc = walk->pc;
	sw_trace_start(&trace, walk, &walk->anchor, caller, walk->sp, SW_MAX_STEPS_TO_RETURN);
	while (sw_trace_next(&trace)) {
		sw_addr sp = caller->values[walk->cpu->sp];
		sw_bool returns = trace.instruction.operation == SW_OP_RETURN;
		sw_bool aligned = sw_slot_is_aligned(walk->cpu, sp);
		enum sw_word word;

		if (trace.instruction.operation == SW_OP_CALL && !call_sp)
			call_sp = sp;
		if (sp < walk->sp || !(returns || sw_may_leave_function(&trace.instruction)))
			continue;
		/* Past a call that never returns lies the next function, and its `ret`. */
		if (!aligned && (sp <= call_sp || (!returns && sp == walk->sp)))
			continue;
		word = sw_classify_slot(walk, sp, &site);
		if (word == SW_WORD_RETURN_ADDRESS) {
			*slot = sp;
			return 1;
		}
		if (word != SW_WORD_DATA && returns && aligned && !*slot)
			*slot = sp;
	}
	return 0;
}

/* What a trace from a function's entry has seen so far. */
struct sw_sightings {
	sw_addr function; /* the last entry at or before the current frame's pc, if near it */
	sw_bool allocates, leaves, contradicts;
};

static sw_bool sw_has_same_frame(const struct sw_trace *trace)
{
	const struct sw_walk *walk = trace->walk;
	const struct sw_registers *registers = trace->registers;

	return registers->values[walk->cpu->sp] == walk->sp ||
	       (sw_register_known(registers, walk->cpu->fp) &&
		registers->values[walk->cpu->fp] == walk->fp);
}

static enum sw_fit sw_sight(const struct sw_trace *trace, struct sw_sightings *seen)
{
	const struct sw_walk *walk = trace->walk;
	const struct sw_instruction *instruction = &trace->instruction;
	sw_addr pc = trace->registers->pc, sp = trace->registers->values[walk->cpu->sp];
	sw_bool frameless = sp == trace->first_sp;

	if (frameless && trace->goal - pc < SW_LARGEST_FUNCTION)
		seen->function = pc;
	seen->allocates |= instruction->operation == SW_OP_ALLOCATE;
	seen->leaves |= frameless && instruction->operation == SW_OP_JUMP &&
			instruction->base != SW_NO_REGISTER;
	if (walk->mark & SW_MARK_EXACT_PC ? pc == walk->pc : pc + instruction->length == walk->pc) {
		if (sw_has_same_frame(trace))
			return SW_FIT_SHOWN;
		if (seen->allocates && sp > walk->sp)
			return SW_FIT_LIKELY;
		seen->contradicts = 1;
	}
	/* The pc may lie behind a switch, but a function makes most calls from one depth. */
	if (instruction->operation == SW_OP_CALL && seen->function && !frameless &&
	    sw_has_same_frame(trace))
		return SW_FIT_SHOWN;
	return SW_FIT_NONE;
}

SW_API SW_NOINLINE enum sw_fit sw_fit_of_entry(struct sw_walk *walk, sw_addr entry, sw_addr slot,
					       struct sw_registers *scratch, sw_addr *fp_slot)
{
	const struct sw_cpu *cpu = walk->cpu;
	struct sw_sightings seen = { 0 };
	struct sw_trace trace;

	*fp_slot = 0;
	scratch->pc = entry;
	sw_trace_start(&trace, walk, SW_NULL, scratch, slot, SW_MAX_STEPS_FROM_ENTRY);
	trace.goal = sw_frame_site(walk->pc, walk->mark);
	while (sw_trace_next(&trace)) {
		enum sw_fit fit = sw_sight(&trace, &seen);

		if (fit)
			return fit;
		if (trace.instruction.operation == SW_OP_PUSH &&
		    trace.instruction.target == cpu->fp && !*fp_slot)
			*fp_slot = scratch->values[cpu->sp] - cpu->word_size;
	}
	*fp_slot = 0;
	if (seen.contradicts)
		return SW_FIT_NONE;
	if (seen.leaves)
		return SW_FIT_POSSIBLE;
	return seen.function ? SW_FIT_POOR : SW_FIT_NONE;
}
