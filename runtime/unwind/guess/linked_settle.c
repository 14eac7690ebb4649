/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Proves the caller of a frame that may stand in a prologue or an epilogue. See doc/arm.md. */
#include "linked.h"
#include "../call_site.h"
#include "emulate.h"
#include "../step.h"

#define SW_LONGEST_STUB 6      /* instructions */
#define SW_LONGEST_EPILOGUE 16 /* bytes, from restoring the link register to a tail call */

SW_API sw_bool sw_link_call_target(struct sw_walk *walk, sw_addr *target)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_registers *registers = &walk->anchor.registers;
	sw_addr link = sw_unsigned_pc(walk, registers->values[cpu->return_column]);

	if (!sw_register_known(registers, cpu->return_column))
		return 0;
	for (unsigned length = 4; length >= sw_code_unit(cpu, link); length -= 2) {
		const struct sw_instruction *call = sw_emulator_decode(walk, link - length);

		if (call->operation != SW_OP_CALL || call->length != length)
			continue;
		*target = call->offset;
		if (call->base == SW_NO_REGISTER)
			return 1;
		if (call->base == cpu->return_column || !sw_register_known(registers, call->base))
			return 0;
		/* The register may have changed since, so it is believed only if it leads here. */
		*target = sw_unsigned_pc(walk, registers->values[call->base]);
		return *target == walk->frame.pc;
	}
	return 0;
}

static sw_bool sw_touches_frame(const struct sw_cpu *cpu, const struct sw_instruction *instruction)
{
	sw_u32 written = instruction->clobbers;

	for (unsigned i = 0; instruction->operation != SW_OP_STORE && i < instruction->count; i++)
		if (instruction->registers[i] < SW_MAX_REGISTERS)
			written |= 1U << instruction->registers[i];
	if (instruction->writeback && instruction->base < SW_MAX_REGISTERS)
		written |= 1U << instruction->base;
	return written & (cpu->callee_saved | 1U << cpu->sp | 1U << cpu->return_column);
}

/* A stub leaves its register at its destination, or at the word that holds that. */
static sw_bool sw_stub_went_here(struct sw_walk *walk, const struct sw_instruction *stub)
{
	sw_addr value = walk->anchor.registers.values[stub->base], loaded = 0;

	if (!sw_register_known(&walk->anchor.registers, stub->base))
		return 0;
	if (!stub->count)
		return value == walk->frame.pc;
	return walk->given.ops->read_bytes(walk, value, &loaded, walk->given.cpu->word_size) &&
	       loaded == walk->frame.pc;
}

/* Is this the start of a function or stub that the link register's call went to? */
static sw_bool sw_was_just_called(struct sw_walk *walk)
{
	sw_addr pc;

	if (!sw_link_call_target(walk, &pc))
		return 0;
	for (unsigned i = 0; i < SW_LONGEST_STUB && pc != walk->frame.pc; i++) {
		const struct sw_instruction *instruction = sw_emulator_decode(walk, pc);

		if (instruction->operation == SW_OP_STUB)
			return sw_stub_went_here(walk, instruction);
		if (instruction->operation == SW_OP_JUMP && instruction->base == SW_NO_REGISTER)
			pc = instruction->offset;
		else if (sw_instruction_may_jump(instruction) ||
			 sw_touches_frame(walk->given.cpu, instruction))
			return 0;
		else
			pc += instruction->length;
	}
	return pc == walk->frame.pc;
}

/* A pop of a smashed address into the pc leaves the link register as some old call set it. */
static sw_bool sw_may_have_popped_here(struct sw_walk *walk)
{
	sw_addr below;

	return walk->given.cpu->pops_pc &&
	       (!sw_peek_stack(walk, walk->frame.sp - walk->given.cpu->word_size, &below) ||
		below == walk->frame.pc);
}

static sw_bool sw_follows_epilogue(struct sw_walk *walk)
{
	unsigned unit = sw_code_unit(walk->given.cpu, walk->frame.pc);

	for (unsigned back = unit; back <= SW_LONGEST_EPILOGUE; back += unit) {
		const struct sw_instruction *instruction =
			sw_emulator_decode(walk, walk->frame.pc - back);

		if (instruction->length > back)
			continue;
		if (sw_instruction_may_jump(instruction) && instruction->operation != SW_OP_TRAP)
			return 0;
		if (instruction->restores_link && instruction->condition == SW_ALWAYS)
			return 1;
	}
	return 0;
}

/* Short of registers, gcc jumps to a case of a switch by adding to the link register. */
static sw_bool sw_follows_sum_in_link(struct sw_walk *walk)
{
	const struct sw_instruction *instruction = sw_emulator_decode(
		walk, walk->frame.pc - sw_code_unit(walk->given.cpu, walk->frame.pc));

	return instruction->operation == SW_OP_SET && instruction->index != SW_NO_REGISTER &&
	       instruction->registers[0] == walk->given.cpu->return_column;
}

static sw_bool sw_step_at_call(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	walk->given.ops->find_rule(walk, sw_pc_address(cpu, registers->pc), &walk->frame.rule);
	if (walk->frame.rule.kind != SW_RULE_FRAME || (walk->frame.rule.flags & SW_RULE_INTERRUPT))
		return 0;
	/* clang does not save the link register in a function that never returns. */
	if (walk->frame.rule.return_address.kind == SW_LOCATION_REGISTER_PLUS &&
	    walk->frame.rule.return_address.base == cpu->return_column) {
		walk->scratch.emulator.doubts_rule = 1;
		return 0;
	}
	if (!sw_emulator_step(walk, &walk->frame.rule, registers))
		return 0;
	/* A rule does not allow for what is pushed just for a call of mcount. */
	if (walk->frame.rule.cfa.base == cpu->sp &&
	    (registers->values[cpu->sp] & cpu->call_alignment_mask)) {
		walk->scratch.emulator.doubts_rule = 1;
		return 0;
	}
	return 1;
}

static sw_bool sw_settle_path(struct sw_walk *walk, struct sw_registers *caller, sw_bool has_rule,
			      unsigned *steps)
{
	enum sw_event event;

	sw_emulator_begin(walk, caller);
	event = sw_emulate(walk, caller, steps);
	if (event == SW_EVENT_CALL)
		return sw_step_at_call(walk, caller);
	if (event == SW_EVENT_SIGRETURN)
		return sw_emulator_step(walk, &walk->frame.rule, caller);
	walk->given.cpu->entry_rule(walk->given.cpu, &walk->frame.rule);
	/* The head of a PLT, which has no rule, ends like a stub but has pushed. */
	if (event == SW_EVENT_STUB)
		return has_rule && sw_emulator_return(walk, caller);
	if (event == SW_EVENT_COMPUTED_JUMP)
		return walk->scratch.emulator.link_is_first && sw_follows_epilogue(walk) &&
		       sw_emulator_return(walk, caller);
	return event == SW_EVENT_RETURNED &&
	       !(walk->scratch.emulator.link_is_first && sw_follows_sum_in_link(walk));
}

static void sw_presume_scratch_registers(struct sw_walk *walk, struct sw_registers *caller)
{
	const struct sw_registers *frame = &walk->anchor.registers;

	if (!walk->scratch.emulator.link_is_first ||
	    caller->values[walk->given.cpu->sp] != walk->frame.sp)
		return;
	walk->anchor.presumed = frame->known & ~walk->given.cpu->callee_saved & ~caller->known;
	for (sw_u32 left = walk->anchor.presumed; left; left &= left - 1)
		caller->values[__builtin_ctz(left)] = frame->values[__builtin_ctz(left)];
}

SW_API SW_NOINLINE sw_bool sw_settle_caller(struct sw_walk *walk, struct sw_registers *caller,
					    sw_addr *return_slot)
{
	sw_bool has_rule = walk->frame.rule.kind != SW_RULE_NONE, is_code = has_rule;
	unsigned steps = SW_MAX_STEPS_TO_CALL;
	struct sw_code code;

	if (!has_rule)
		is_code = walk->given.ops->find_code(walk, sw_walk_site(walk), &code);
	walk->frame.has_rule = 0;
	walk->anchor.presumed = 0;
	sw_enter_stack(walk, walk->frame.sp);
	sw_emulator_init(walk);
	for (unsigned path = 0; is_code && steps && path < SW_MAX_PATHS; path++) {
		if (sw_settle_path(walk, caller, has_rule, &steps)) {
			*return_slot = walk->scratch.emulator.link_slot;
			sw_presume_scratch_registers(walk, caller);
			return 1;
		}
		if (!walk->scratch.emulator.has_chosen)
			break;
	}
	if (!sw_was_just_called(walk) || (!is_code && sw_may_have_popped_here(walk)))
		return 0;
	walk->given.cpu->entry_rule(walk->given.cpu, &walk->frame.rule);
	return !sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller, return_slot);
}
