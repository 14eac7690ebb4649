/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds a function's prologue, and turns it into a rule. For guesses only. */
#include "linked.h"
#include "emulate.h"

#define SW_PROLOGUE_LEAD 32    /* bytes that may come before the store of the link register */
#define SW_LONGEST_PROLOGUE 48 /* instructions */
/* A made-up sp. Every other register starts as a small multiple of SW_MADE_UP_VALUE. */
#define SW_MADE_UP_SP 0x70000000U
#define SW_MADE_UP_VALUE 0x10101U
#define SW_LARGEST_FRAME 0x10000000U

static sw_bool sw_lowers_sp(const struct sw_cpu *cpu, const struct sw_instruction *instruction)
{
	if (instruction->base != cpu->sp)
		return 0;
	return instruction->writeback < 0 ||
	       (instruction->operation == SW_OP_SET && instruction->registers[0] == cpu->sp &&
		((sw_s64)instruction->offset < 0 || instruction->scale < 0));
}

static sw_bool sw_raises_sp(const struct sw_cpu *cpu, const struct sw_instruction *instruction)
{
	if (instruction->operation == SW_OP_SET && instruction->registers[0] == cpu->sp)
		return instruction->base != cpu->sp || (sw_s64)instruction->offset > 0;
	return instruction->base == cpu->sp && instruction->writeback > 0;
}

SW_API sw_addr sw_find_link_save(struct sw_walk *walk, sw_addr before, sw_addr limit)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	unsigned unit = sw_code_unit(cpu, before);

	for (sw_addr pc = before - unit; pc >= limit && pc < before && sw_spend(walk, 1);
	     pc -= unit) {
		const struct sw_instruction *instruction = sw_emulator_decode(walk, pc);

		if (!walk->scratch.emulator.window_size)
			break;
		if (instruction->saves_link && instruction->condition == SW_ALWAYS)
			return pc;
	}
	return 0;
}

SW_API sw_addr sw_prologue_start(struct sw_walk *walk, sw_addr link_save)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	unsigned unit = sw_code_unit(cpu, link_save);
	sw_addr start = link_save;

	for (unsigned back = unit; back <= SW_PROLOGUE_LEAD; back += unit) {
		const struct sw_instruction *instruction =
			sw_emulator_decode(walk, link_save - back);

		if (sw_instruction_may_jump(instruction) || sw_raises_sp(cpu, instruction))
			break;
		/* APCS starts by copying sp to a scratch register. */
		if (sw_lowers_sp(cpu, instruction) ||
		    (instruction->operation == SW_OP_SET && instruction->base == cpu->sp))
			start = link_save - back;
	}
	return start;
}

/* Runs straight on until the frame is complete, or as complete as it is at the current pc. */
static void sw_emulate_prologue(struct sw_walk *walk, sw_addr start, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	sw_emulator_begin(walk, registers);
	walk->scratch.emulator.it_state = 0;
	registers->pc = start;
	for (unsigned number = 0; number < cpu->value_count; number++)
		sw_register_set(registers, number, (number + 1) * (sw_addr)SW_MADE_UP_VALUE);
	registers->known &= cpu->callee_saved | 1U << cpu->return_column;
	sw_register_set(registers, cpu->sp, SW_MADE_UP_SP);
	for (unsigned i = 0; i < SW_LONGEST_PROLOGUE && registers->pc != walk->frame.pc; i++) {
		const struct sw_instruction *instruction = sw_emulator_decode(walk, registers->pc);
		sw_bool may_go_on = instruction->operation == SW_OP_BRANCH ||
				    instruction->condition != SW_ALWAYS ||
				    walk->scratch.emulator.it_state;

		if (!sw_spend(walk, 1))
			return;
		if (may_go_on && !walk->scratch.emulator.it_state)
			registers->pc += instruction->length;
		else if ((!may_go_on && (sw_instruction_may_jump(instruction) ||
					 sw_raises_sp(cpu, instruction))) ||
			 sw_emulator_execute(walk, registers))
			return;
	}
}

static sw_bool sw_is_in_made_up_frame(const struct sw_registers *registers, unsigned number)
{
	return sw_register_known(registers, number) &&
	       SW_MADE_UP_SP - registers->values[number] < SW_LARGEST_FRAME;
}

static void sw_add_emulated_save(struct sw_walk *walk, unsigned number)
{
	const struct sw_emulator *emulator = &walk->scratch.emulator;
	struct sw_rule *rule = &walk->frame.rule;

	for (unsigned i = 0; i < emulator->store_count; i++) {
		const struct sw_stored_word *word = &emulator->stores[i];
		sw_s32 offset = (sw_s32)(word->address - SW_MADE_UP_SP);

		if (!word->is_known || word->value != (number + 1) * (sw_addr)SW_MADE_UP_VALUE)
			continue;
		if (number == walk->given.cpu->return_column)
			rule->return_address = sw_at_cfa(0, offset);
		else
			rule->saves[rule->save_count++] = sw_at_cfa(number, offset);
		return;
	}
}

SW_API sw_bool sw_prologue_rule(struct sw_walk *walk, sw_addr start, sw_bool by_fp,
				struct sw_registers *scratch)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	sw_u32 bases = by_fp ? cpu->frame_pointers : 1U << cpu->sp;

	sw_emulate_prologue(walk, start, scratch);
	while (bases && !sw_is_in_made_up_frame(scratch, (unsigned)__builtin_ctz(bases)))
		bases &= bases - 1;
	if (!bases)
		return 0;
	cpu->entry_rule(cpu, &walk->frame.rule);
	walk->frame.rule.cfa.base = (sw_u8)__builtin_ctz(bases);
	walk->frame.rule.cfa.offset =
		(sw_s32)(SW_MADE_UP_SP - scratch->values[walk->frame.rule.cfa.base]);
	for (sw_u32 left = cpu->callee_saved | 1U << cpu->return_column; left; left &= left - 1)
		sw_add_emulated_save(walk, (unsigned)__builtin_ctz(left));
	return 1;
}
