/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "emulate.h"
#include "../call_site.h"
#include "../check_frame.h"
#include "../step.h"
#include "trace.h"

#define SW_LONGEST_EFFECT 12
#define SW_ANY_FLAGS 0xffff

SW_API void sw_emulator_init(struct sw_walk *walk)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;

	for (unsigned i = 0; i < SW_COUNT(emulator->rotors); i++)
		emulator->rotors[i] = 0;
	emulator->window_start = 0;
	emulator->window_size = 0;
	emulator->link_save = 0;
	emulator->doubts_rule = 0;
}

SW_API void sw_emulator_begin(struct sw_walk *walk, struct sw_registers *registers)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	unsigned status = walk->given.cpu->status_register;

	*registers = walk->anchor.registers;
	emulator->link_slot = 0;
	emulator->lost_low = ~(sw_addr)0;
	emulator->lost_high = 0;
	emulator->flag_values = SW_ANY_FLAGS;
	emulator->it_state = 0;
	emulator->store_count = 0;
	emulator->is_first_step = 1;
	emulator->has_chosen = 0;
	emulator->has_skipped_profiler = 0;
	emulator->link_is_first = 1;
	emulator->link_is_restored = 0;
	if (!(walk->frame.mark & SW_MARK_EXACT_PC)) {
		registers->known &= ~(1U << walk->given.cpu->return_column);
	} else if (status && sw_register_known(registers, status)) {
		sw_u32 word = (sw_u32)registers->values[status];

		emulator->flag_values = (sw_u16)(1U << sw_bits(word, 31, 28));
		emulator->it_state = (sw_u8)(sw_bits(word, 15, 10) << 2 | sw_bits(word, 26, 25));
	}
}

SW_API const struct sw_effect *sw_emulator_decode(struct sw_walk *walk, sw_addr pc)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	sw_addr address = sw_pc_address(walk->given.cpu, pc),
		offset = address - emulator->window_start;

	if (offset >= emulator->window_size || emulator->window_size - offset < SW_LONGEST_EFFECT) {
		/* A search backwards gets the code before. */
		offset = emulator->window_start - address <= SW_LONGEST_EFFECT &&
					 address % SW_SMALLEST_PAGE >= SW_EMULATOR_WINDOW
				 ? SW_EMULATOR_WINDOW - SW_LONGEST_EFFECT
				 : 0;
		emulator->window_start = address - offset;
		emulator->window_size = (sw_u16)sw_read_code(walk, emulator->window_start,
							     emulator->window, SW_EMULATOR_WINDOW);
		if (offset > emulator->window_size)
			offset = emulator->window_size;
	}
	walk->given.cpu->decode_effect(emulator->window + offset,
				       emulator->window_size - (unsigned)offset, pc,
				       &emulator->effect);
	return &emulator->effect;
}

/* Each choice goes the other way than it last did, which leads out of any loop that has an exit. */
static sw_bool sw_turn_rotor(struct sw_emulator *emulator, sw_addr pc)
{
	sw_u32 bit = (sw_u32)pc / 2 % (1U << SW_ROTOR_BITS);

	emulator->has_chosen = 1;
	emulator->rotors[bit / 32] ^= 1U << bit % 32;
	return !(emulator->rotors[bit / 32] >> bit % 32 & 1);
}

/* An epilogue may be several conditional instructions, so a choice holds until flags are set. */
static sw_bool sw_condition_holds(struct sw_emulator *emulator, unsigned condition, sw_addr pc)
{
	/* The values of NZCV that satisfy eq, cs, mi, vs, hi, ge and gt. */
	static const sw_u16 satisfying[] = {
		0xf0f0, 0xcccc, 0xff00, 0xaaaa, 0x0c0c, 0xaa55, 0x0a05
	};
	sw_u16 holding, failing;
	sw_bool holds;

	if (condition >= SW_ALWAYS)
		return 1;
	holding =
		emulator->flag_values & (satisfying[condition / 2] ^ (condition & 1 ? 0xffff : 0));
	failing = emulator->flag_values ^ holding;
	holds = holding && (!failing || sw_turn_rotor(emulator, pc));
	emulator->flag_values = holds ? holding : failing;
	return holds;
}

static sw_bool sw_value_of(const struct sw_registers *registers, unsigned number, sw_addr *value)
{
	*value = 0;
	if (number == SW_NO_REGISTER)
		return 1;
	if (number >= SW_MAX_REGISTERS || !sw_register_known(registers, number))
		return 0;
	*value = registers->values[number];
	return 1;
}

static sw_bool sw_effect_sum(const struct sw_walk *walk, const struct sw_registers *registers,
			     sw_addr *sum)
{
	const struct sw_effect *effect = &walk->scratch.emulator.effect;
	sw_addr base, index;

	if (!sw_value_of(registers, effect->base, &base) ||
	    !sw_value_of(registers, effect->index, &index))
		return 0;
	*sum = (base + effect->offset + (effect->subtracts ? -index : index)) &
	       walk->given.cpu->address_mask;
	return 1;
}

static void sw_assign(struct sw_walk *walk, struct sw_registers *registers, unsigned number,
		      sw_bool is_known, sw_addr value)
{
	if (number >= SW_MAX_REGISTERS)
		return;
	if (number == walk->given.cpu->return_column) {
		walk->scratch.emulator.link_is_first = 0;
		walk->scratch.emulator.link_is_restored = 0;
		walk->scratch.emulator.link_slot = 0;
	}
	registers->values[number] = value & walk->given.cpu->address_mask;
	registers->known = (registers->known & ~(1U << number)) | (sw_u32)is_known << number;
}

static struct sw_paper_word *sw_find_store(struct sw_emulator *emulator, sw_addr address)
{
	for (unsigned i = 0; i < emulator->store_count; i++)
		if (emulator->stores[i].address == address)
			return &emulator->stores[i];
	return SW_NULL;
}

/* *slot becomes the address if the word is really there, else 0. */
static sw_bool sw_paper_load(struct sw_walk *walk, sw_addr address, sw_addr *value, sw_addr *slot)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_paper_word *word = sw_find_store(emulator, address);

	*slot = word ? 0 : address;
	*value = word ? word->value : 0;
	if (word)
		return word->is_known;
	return address >= walk->frame.sp &&
	       (address < emulator->lost_low || address > emulator->lost_high) &&
	       sw_peek_stack(walk, address, value);
}

static void sw_paper_store(struct sw_walk *walk, const struct sw_registers *registers,
			   unsigned source, sw_addr address)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	struct sw_paper_word *word = sw_find_store(emulator, address);

	if (!word && emulator->store_count < SW_EMULATOR_STORES)
		word = &emulator->stores[emulator->store_count++];
	if (word) {
		*word = (struct sw_paper_word){ .address = address, .source = (sw_u8)source };
		word->is_known = sw_value_of(registers, source, &word->value);
		return;
	}
	if (address < emulator->lost_low)
		emulator->lost_low = address;
	if (address > emulator->lost_high)
		emulator->lost_high = address;
}

/* Registers are saved and restored through these alone. */
static sw_bool sw_is_frame_base(const struct sw_cpu *cpu, unsigned base)
{
	return base == cpu->sp || (base < SW_MAX_REGISTERS && (cpu->frame_pointers >> base & 1));
}

static void sw_emulate_store(struct sw_walk *walk, const struct sw_registers *registers,
			     sw_addr address)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_effect *effect = &emulator->effect;

	for (unsigned i = 0; i < effect->count; i++, address += cpu->word_size) {
		unsigned source = effect->registers[i];

		if (source == cpu->return_column && emulator->link_is_first && !emulator->link_save)
			emulator->link_save = registers->pc;
		/* The lowest registers hold arguments and scratch values, which no caller gets
		 * back. */
		if (source < SW_MAX_REGISTERS &&
		    source >= (unsigned)__builtin_ctz(cpu->callee_saved))
			sw_paper_store(walk, registers, source, address);
	}
}

/* Large frames take their size from a literal. */
static void sw_emulate_literal(struct sw_walk *walk, struct sw_registers *registers,
			       sw_addr address)
{
	const struct sw_effect *effect = &walk->scratch.emulator.effect;
	sw_addr value = 0;
	sw_bool is_known =
		effect->registers[0] != walk->given.cpu->return_column &&
		walk->given.ops->read_bytes(walk, address, &value, walk->given.cpu->word_size);

	sw_assign(walk, registers, effect->registers[0], is_known, value);
}

static enum sw_cue sw_emulate_load(struct sw_walk *walk, struct sw_registers *registers,
				   sw_bool has_address, sw_addr address)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_effect *effect = &emulator->effect;

	for (unsigned i = 0; i < effect->count; i++, address += cpu->word_size) {
		unsigned target = effect->registers[i];
		sw_addr value = 0, slot = 0;
		sw_bool is_known = has_address && sw_paper_load(walk, address, &value, &slot);

		sw_assign(walk, registers, target == SW_PC_REGISTER ? cpu->return_column : target,
			  is_known, value);
		if (target == SW_PC_REGISTER || target == cpu->return_column) {
			emulator->link_slot = slot;
			emulator->link_is_restored = effect->restores_link;
		}
	}
	return sw_effect_lists(effect, SW_PC_REGISTER) ? SW_CUE_RETURNED : SW_CUE_NONE;
}

/* Does what the instruction does to registers and memory. */
static enum sw_cue sw_emulate_data(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_effect *effect = &walk->scratch.emulator.effect;
	unsigned target = effect->registers[0];
	sw_addr sum = 0, value;
	sw_bool has_sum = sw_effect_sum(walk, registers, &sum), is_known;
	sw_bool in_frame = has_sum && sw_is_frame_base(cpu, effect->base);

	if (effect->kind == SW_EFFECT_STORE && in_frame)
		sw_emulate_store(walk, registers, sum);
	if (effect->writeback) {
		is_known = sw_value_of(registers, effect->base, &value);
		sw_assign(walk, registers, effect->base, is_known,
			  value + (sw_addr)effect->writeback);
	}
	for (sw_u32 left = effect->clobbers; left; left &= left - 1)
		sw_assign(walk, registers, (unsigned)__builtin_ctz(left), 0, 0);
	if (effect->kind == SW_EFFECT_SET) {
		/* Code that makes up a return address is making a call of its own kind. */
		is_known =
			has_sum && (target != cpu->return_column || effect->base != SW_NO_REGISTER);
		sw_assign(walk, registers, target, is_known, sum);
	} else if (effect->kind == SW_EFFECT_INSERT) {
		is_known = sw_value_of(registers, target, &value);
		sw_assign(walk, registers, target, is_known,
			  (value & ~(0xffffULL << effect->shift)) | effect->offset
									    << effect->shift);
	} else if (effect->kind == SW_EFFECT_LOAD) {
		if (effect->base != SW_NO_REGISTER || effect->count > 1)
			return sw_emulate_load(walk, registers, in_frame, sum);
		sw_emulate_literal(walk, registers, sum);
	}
	return SW_CUE_NONE;
}

/* After clone and vfork, parent and child part by the result, and have different frames. */
static void sw_emulate_flags(struct sw_emulator *emulator, const struct sw_registers *registers,
			     sw_bool in_block)
{
	const sw_u16 zero = 0xf0f0;
	const struct sw_effect *effect = &emulator->effect;
	sw_addr value;

	if (effect->flags == SW_SETS_FLAGS || (effect->flags && !in_block))
		emulator->flag_values = SW_ANY_FLAGS;
	if (effect->kind == SW_EFFECT_TEST_ZERO && emulator->is_first_step &&
	    sw_value_of(registers, effect->base, &value))
		emulator->flag_values = value ? (sw_u16)~zero : zero;
}

/* Only the instruction that sets the call's number comes before it in a signal trampoline. */
static sw_bool sw_is_in_sigreturn(struct sw_walk *walk, sw_addr pc)
{
	return sw_is_sigreturn(walk, pc - 4) ||
	       ((pc & walk->given.cpu->mode_mask) && sw_is_sigreturn(walk, pc - 2));
}

/* What looked like a call of the profiler may have been a prologue and an ordinary call. */
static sw_bool sw_has_lost_push(const struct sw_walk *walk, const struct sw_registers *caller)
{
	return walk->scratch.emulator.has_skipped_profiler &&
	       (caller->values[walk->given.cpu->sp] & walk->given.cpu->call_alignment_mask);
}

SW_API sw_bool sw_emulator_return(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	if (!sw_register_known(registers, cpu->return_column) ||
	    !sw_register_known(registers, cpu->sp) || registers->values[cpu->sp] < walk->frame.sp ||
	    sw_has_lost_push(walk, registers))
		return 0;
	registers->pc = sw_unsigned_pc(walk, registers->values[cpu->return_column]);
	registers->known &= cpu->callee_saved | 1U << cpu->sp;
	return 1;
}

static enum sw_cue sw_emulate_effect(struct sw_walk *walk, struct sw_registers *registers,
				     sw_addr *next)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_effect *effect = &emulator->effect;

	switch ((enum sw_effect_kind)effect->kind) {
	case SW_EFFECT_IF_THEN:
		emulator->it_state = (sw_u8)effect->offset;
		return SW_CUE_NONE;
	case SW_EFFECT_SYSTEM_CALL:
		return sw_is_in_sigreturn(walk, registers->pc) ? SW_CUE_SIGRETURN : SW_CUE_NONE;
	case SW_EFFECT_CALL:
		return SW_CUE_CALL;
	case SW_EFFECT_JUMP:
		if (effect->base != SW_NO_REGISTER)
			return emulator->link_is_restored ? SW_CUE_RETURNED : SW_CUE_COMPUTED_JUMP;
		*next = effect->offset;
		return SW_CUE_NONE;
	case SW_EFFECT_BRANCH:
		if (sw_turn_rotor(emulator, registers->pc))
			*next = effect->offset;
		return SW_CUE_NONE;
	case SW_EFFECT_STUB:
		return SW_CUE_STUB;
	case SW_EFFECT_RETURN:
		return SW_CUE_RETURNED;
	case SW_EFFECT_TRAP:
		return SW_CUE_DEAD_END;
	default:
		return sw_emulate_data(walk, registers);
	}
}

SW_API enum sw_cue sw_emulate_one(struct sw_walk *walk, struct sw_registers *registers)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_effect *effect = sw_emulator_decode(walk, registers->pc);
	sw_addr next = (registers->pc + effect->length) & walk->given.cpu->address_mask;
	unsigned block = emulator->it_state;
	enum sw_cue cue = SW_CUE_NONE;

	emulator->it_state = block & 7 ? (sw_u8)((block & 0xe0) | (block << 1 & 0x1f)) : 0;
	/* A breakpoint takes the condition of the instruction that it hides. */
	if (effect->kind == SW_EFFECT_TRAP ||
	    sw_condition_holds(emulator, block ? block >> 4 : effect->condition, registers->pc)) {
		sw_emulate_flags(emulator, registers, block);
		cue = sw_emulate_effect(walk, registers, &next);
	}
	emulator->is_first_step = 0;
	emulator->has_skipped_profiler |= effect->calls_profiler;
	if (cue == SW_CUE_RETURNED)
		return sw_emulator_return(walk, registers) ? cue : SW_CUE_DEAD_END;
	if (!cue)
		registers->pc = next;
	return cue;
}

SW_API enum sw_cue sw_emulate(struct sw_walk *walk, struct sw_registers *registers, unsigned *steps)
{
	while (*steps) {
		enum sw_cue cue = sw_emulate_one(walk, registers);

		--*steps;
		if (cue)
			return cue;
	}
	return SW_CUE_DEAD_END;
}

SW_API void sw_emulator_pass_call(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	sw_assign(walk, registers, cpu->return_column, 0, 0);
	registers->known &= cpu->callee_saved | 1U << cpu->sp;
	registers->pc += walk->scratch.emulator.effect.length;
	walk->scratch.emulator.flag_values = SW_ANY_FLAGS;
}

static sw_bool sw_read_paper(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	const struct sw_paper_word *word = sw_find_store(&walk->scratch.emulator, address);
	sw_addr slot;

	/* A frame pointer may lead to another stack. */
	if (!word && !sw_range_has(walk->stack, address, 1))
		return sw_read_stack(walk, address, value);
	return sw_paper_load(walk, address, value, &slot);
}

SW_API SW_NOINLINE sw_bool sw_emulator_step(struct sw_walk *walk, const struct sw_rule *rule,
					    struct sw_registers *registers)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	struct sw_registers frame = *registers;
	sw_addr slot;

	walk->anchor.presumed = 0;
	if (sw_step_reading(walk, rule, &frame, registers, &slot, sw_read_paper) ||
	    sw_has_lost_push(walk, registers))
		return 0;
	if (slot)
		emulator->link_slot = sw_find_store(emulator, slot) ? 0 : slot;
	return 1;
}
