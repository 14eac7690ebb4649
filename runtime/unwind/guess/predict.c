/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "predict.h"
#include "../check_frame.h"
#include "trace.h"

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
	return sw_is_call(walk->given.cpu, site) ? SW_WORD_RETURN_ADDRESS : SW_WORD_CODE;
}

SW_API enum sw_word sw_classify_slot(struct sw_walk *walk, sw_addr slot, struct sw_call_site *site)
{
	const struct sw_return to = { .slot = slot, .sp = slot + walk->given.cpu->word_size };
	sw_addr pc;

	return sw_peek_stack(walk, slot, &pc) ? sw_classify_address(walk, &to, pc, site)
					      : SW_WORD_DATA;
}

/* A tail call through a pointer, or a switch. */
static sw_bool sw_is_computed_jump(const struct sw_instruction *instruction)
{
	return instruction->operation == SW_OP_JUMP &&
	       (instruction->loads || instruction->base != SW_NO_REGISTER);
}

/* Past a call that never returns lies another function, whose own calls are then misaligned. */
static sw_bool sw_has_strayed(const struct sw_cpu *cpu, sw_addr sp, sw_addr call_sp)
{
	return sp < call_sp && ((sp ^ call_sp) & cpu->call_alignment_mask);
}

/* The slot that holds the return address if this instruction leaves the function, or 0. */
static sw_addr sw_exit_slot(const struct sw_trace *trace, sw_addr call_sp)
{
	const struct sw_walk *walk = trace->walk;
	const struct sw_instruction *instruction = &trace->instruction;
	sw_addr sp = trace->registers->values[walk->given.cpu->sp];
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

static sw_bool sw_uses_frame_pointer(const struct sw_trace *trace)
{
	unsigned fp = trace->walk->given.cpu->fp;

	return trace->instruction.base == fp && (sw_s64)trace->instruction.offset < 0 &&
	       sw_register_known(trace->registers, fp) &&
	       trace->registers->values[fp] == trace->walk->frame.fp;
}

static SW_NOINLINE sw_bool sw_search_return(struct sw_walk *walk, sw_addr goal,
					    struct sw_registers *caller,
					    struct sw_prediction *prediction)
{
	struct sw_trace trace;
	sw_addr call_sp =
		walk->frame.mark & SW_MARK_EXACT_PC ? 0 : walk->frame.sp; /* at the first call */

	caller->pc = walk->frame.pc;
	sw_trace_start(&trace, walk, &walk->anchor.registers, caller, walk->frame.sp,
		       SW_MAX_STEPS_TO_RETURN);
	trace.goal = goal;
	while (sw_trace_next(&trace)) {
		sw_addr exit_slot = sw_exit_slot(&trace, call_sp);
		struct sw_call_site site;
		enum sw_word word =
			exit_slot ? sw_classify_slot(walk, exit_slot, &site) : SW_WORD_DATA;

		prediction->saw_code |= trace.instruction.operation != SW_OP_TRAP;
		prediction->uses_fp |= sw_uses_frame_pointer(&trace);
		if (word == SW_WORD_RETURN_ADDRESS) {
			prediction->slot = exit_slot;
			return 1;
		}
		if (word != SW_WORD_DATA && !prediction->slot &&
		    trace.instruction.operation == SW_OP_RETURN &&
		    sw_slot_is_aligned(walk->given.cpu, exit_slot))
			prediction->slot = exit_slot;
		if (trace.instruction.operation != SW_OP_CALL)
			continue;
		if (!call_sp)
			call_sp = caller->values[walk->given.cpu->sp];
		if (sw_has_strayed(walk->given.cpu, caller->values[walk->given.cpu->sp], call_sp))
			sw_trace_abandon_path(&trace);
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

/* What a trace from a function's entry has seen so far. */
struct sw_sightings {
	sw_addr distance; /* to the current frame's pc, from the last place that had no frame */
	sw_bool allocates, leaves, returns_elsewhere, contradicts;
};

static sw_bool sw_has_same_frame(const struct sw_trace *trace)
{
	const struct sw_walk *walk = trace->walk;
	const struct sw_registers *registers = trace->registers;

	return registers->values[walk->given.cpu->sp] == walk->frame.sp ||
	       (sw_register_known(registers, walk->given.cpu->fp) &&
		registers->values[walk->given.cpu->fp] == walk->frame.fp);
}

/* The fit, if this instruction settles it. */
static enum sw_fit sw_sight(const struct sw_trace *trace, struct sw_sightings *seen)
{
	const struct sw_walk *walk = trace->walk;
	const struct sw_instruction *instruction = &trace->instruction;
	sw_addr pc = trace->registers->pc, sp = trace->registers->values[walk->given.cpu->sp];
	sw_bool frameless = sp == trace->first_sp;

	if (frameless && instruction->operation != SW_OP_RETURN &&
	    instruction->operation != SW_OP_JUMP)
		seen->distance = trace->goal - pc;
	seen->allocates |= instruction->operation == SW_OP_ALLOCATE;
	seen->returns_elsewhere |= instruction->operation == SW_OP_RETURN &&
				   !sw_range_has(walk->frame.code.keys.range, pc, 1);
	seen->leaves |= frameless && instruction->operation == SW_OP_JUMP &&
			instruction->base != SW_NO_REGISTER;
	if (walk->frame.mark & SW_MARK_EXACT_PC ? pc == walk->frame.pc
						: pc + instruction->length == walk->frame.pc) {
		if (sw_has_same_frame(trace))
			return SW_FIT_SHOWN;
		if (seen->allocates && sp > walk->frame.sp)
			return SW_FIT_LIKELY;
		seen->contradicts = 1;
	}
	/* No jump leads to a case or a landing pad, but most calls are made from one depth. */
	if (frameless || seen->contradicts || !sw_has_same_frame(trace) ||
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
	/* A stub may lead anywhere; a whole function of another object seldom ends by coming here.
	 */
	if (seen->leaves)
		return seen->returns_elsewhere ? SW_FIT_POOR : SW_FIT_POSSIBLE;
	return seen->distance < SW_LARGEST_FUNCTION ? SW_FIT_POOR : SW_FIT_NONE;
}

SW_API SW_NOINLINE void sw_weigh_entry(struct sw_walk *walk, sw_addr entry,
				       struct sw_candidate *candidate, struct sw_registers *scratch)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_sightings seen = { .distance = ~(sw_addr)0 };
	struct sw_trace trace;

	candidate->fp_slot = 0;
	scratch->pc = entry;
	sw_trace_start(&trace, walk, SW_NULL, scratch, candidate->slot, SW_MAX_STEPS_FROM_ENTRY);
	trace.goal = sw_frame_site(walk->frame.pc, walk->frame.mark);
	while (sw_trace_next(&trace)) {
		candidate->fit = sw_sight(&trace, &seen);
		candidate->distance = seen.distance;
		if (candidate->fit)
			return;
		if (trace.instruction.operation == SW_OP_PUSH &&
		    trace.instruction.target == cpu->fp && !candidate->fp_slot)
			candidate->fp_slot = scratch->values[cpu->sp] - cpu->word_size;
	}
	candidate->fp_slot = 0;
	candidate->fit = sw_fit_when_unsettled(&seen);
}
