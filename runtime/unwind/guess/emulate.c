/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "emulate.h"
#include "../call_site.h"
#include "../check_frame.h"
#include "../step.h"

#define SW_ANY_FLAGS 0xffff

SW_API void sw_emulator_init(struct sw_walk *walk)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;

	for (unsigned i = 0; i < SW_COUNT(emulator->branches); i++)
		emulator->branches[i] = 0;
	emulator->window_start = 0;
	emulator->window_size = 0;
	emulator->goal = 0;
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
	emulator->repeats = 0;
	emulator->has_chosen = emulator->has_tried_new_side = 0;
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

SW_API const struct sw_instruction *sw_emulator_decode(struct sw_walk *walk, sw_addr pc)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	sw_addr address = sw_pc_address(walk->given.cpu, pc),
		offset = address - emulator->window_start;

	if (offset >= emulator->window_size || emulator->window_size - offset < SW_CODE_WINDOW) {
		/* A search backwards gets the code before. */
		offset = emulator->window_start - address <= SW_CODE_WINDOW &&
					 address % SW_SMALLEST_PAGE >= SW_EMULATOR_WINDOW
				 ? SW_EMULATOR_WINDOW - SW_CODE_WINDOW
				 : 0;
		sw_spend(walk, SW_READ_WORK);
		emulator->window_start = address - offset;
		emulator->window_size = (sw_u16)sw_read_code(walk, emulator->window_start,
							     emulator->window, SW_EMULATOR_WINDOW);
		if (offset > emulator->window_size)
			offset = emulator->window_size;
	}
	walk->given.cpu->decode(emulator->window + offset, emulator->window_size - (unsigned)offset,
				pc, &emulator->instruction);
	return &emulator->instruction;
}

/* Each choice goes the other way than it last did, which leads out of any loop that has an exit. */
static sw_bool sw_choose(struct sw_emulator *emulator, sw_addr pc, sw_bool preferred)
{
	enum { UNTRIED, TRIED_PREFERRED, LAST_OTHER, LAST_PREFERRED };
	const unsigned index = (unsigned)(pc / 2 % (1U << SW_BRANCH_BITS)), shift = index % 4 * 2;
	const unsigned before = emulator->branches[index / 4] >> shift & 3;
	const unsigned after = before == LAST_PREFERRED ? LAST_OTHER : before + 1;

	emulator->branches[index / 4] ^= (sw_u8)((before ^ after) << shift);
	emulator->repeats = before <= TRIED_PREFERRED ? 0 : (sw_u16)(emulator->repeats + 1);
	emulator->has_tried_new_side |= before <= TRIED_PREFERRED;
	emulator->has_chosen = 1;
	return (after != LAST_OTHER) == preferred;
}

/* Code mostly runs forwards, so a path that has passed the goal counts as far from it. */
static sw_addr sw_distance_to_goal(const struct sw_emulator *emulator, sw_addr pc)
{
	return pc <= emulator->goal ? emulator->goal - pc : (pc - emulator->goal) * 16;
}

static sw_bool sw_takes_branch(struct sw_emulator *emulator, sw_addr pc, sw_addr next)
{
	const sw_addr target = emulator->instruction.offset;

	return sw_choose(emulator, pc,
			 emulator->goal && sw_distance_to_goal(emulator, target) <
						   sw_distance_to_goal(emulator, next));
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

	if (!SW_LINKED_CPUS || condition >= SW_ALWAYS)
		return 1;
	holding = (sw_u16)(emulator->flag_values &
			   (satisfying[condition / 2] ^ (condition & 1 ? 0xffff : 0)));
	failing = emulator->flag_values ^ holding;
	holds = holding && (!failing || sw_choose(emulator, pc, 0));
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

static struct sw_stored_word *sw_find_store(struct sw_emulator *emulator, sw_addr address)
{
	for (unsigned i = 0; i < emulator->store_count; i++)
		if (emulator->stores[i].address == address)
			return &emulator->stores[i];
	return SW_NULL;
}

SW_API sw_bool sw_emulate_word_load(struct sw_walk *walk, sw_addr address, sw_addr *value,
				    sw_addr *slot)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_stored_word *word = sw_find_store(emulator, address);

	*slot = word ? 0 : address;
	*value = word ? word->value : 0;
	if (word)
		return word->is_known;
	return address >= walk->frame.sp &&
	       (address < emulator->lost_low || address > emulator->lost_high) &&
	       sw_peek_stack(walk, address, value);
}

static void sw_emulate_word_store(struct sw_walk *walk, const struct sw_registers *registers,
				  unsigned source, sw_addr address)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	struct sw_stored_word *word = sw_find_store(emulator, address);

	if (!word && emulator->store_count < SW_EMULATOR_STORES)
		word = &emulator->stores[emulator->store_count++];
	if (word) {
		*word = (struct sw_stored_word){ .address = address, .source = (sw_u8)source };
		word->is_known = sw_value_of(registers, source, &word->value);
		return;
	}
	if (address < emulator->lost_low)
		emulator->lost_low = address;
	if (address > emulator->lost_high)
		emulator->lost_high = address;
}

/* Registers are saved and restored through these alone, but for x86 code that realigns sp. */
static sw_bool sw_is_frame_base(const struct sw_cpu *cpu, unsigned base)
{
	return !sw_has_link(cpu) || base == cpu->sp ||
	       (base < SW_MAX_REGISTERS && (cpu->frame_pointers >> base & 1));
}

static void sw_emulate_store(struct sw_walk *walk, const struct sw_registers *registers,
			     sw_addr address)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_instruction *instruction = &emulator->instruction;

	for (unsigned i = 0; i < instruction->count; i++, address += cpu->word_size) {
		unsigned source = instruction->registers[i];

		if (source == cpu->return_column && emulator->link_is_first && !emulator->link_save)
			emulator->link_save = registers->pc;
		/* ARM's lowest registers hold only arguments, and would crowd out the rest. */
		if (source < SW_MAX_REGISTERS &&
		    (!sw_has_link(cpu) || source >= (unsigned)__builtin_ctz(cpu->callee_saved)))
			sw_emulate_word_store(walk, registers, source, address);
	}
}

/* Large frames take their size from a literal. */
static void sw_emulate_literal(struct sw_walk *walk, struct sw_registers *registers,
			       sw_addr address)
{
	const struct sw_instruction *instruction = &walk->scratch.emulator.instruction;
	sw_addr value = 0;
	sw_bool is_known =
		instruction->registers[0] != walk->given.cpu->return_column &&
		walk->given.ops->read_bytes(walk, address, &value, walk->given.cpu->word_size);

	sw_assign(walk, registers, instruction->registers[0], is_known, value);
}

static enum sw_event sw_emulate_load(struct sw_walk *walk, struct sw_registers *registers,
				     sw_bool has_address, sw_addr address)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_instruction *instruction = &emulator->instruction;

	for (unsigned i = 0; i < instruction->count; i++, address += cpu->word_size) {
		unsigned target = instruction->registers[i];
		sw_addr value = 0, slot = 0;
		sw_bool is_known =
			has_address && sw_emulate_word_load(walk, address, &value, &slot);

		sw_assign(walk, registers, target == SW_PC_REGISTER ? cpu->return_column : target,
			  is_known, value);
		if (target == SW_PC_REGISTER || target == cpu->return_column) {
			emulator->link_slot = slot;
			emulator->link_is_restored = instruction->restores_link;
		}
	}
	return sw_instruction_lists(instruction, SW_PC_REGISTER) ? SW_EVENT_RETURNED
								 : SW_EVENT_NONE;
}

/* Does what the instruction does to registers and memory. */
static enum sw_event sw_emulate_data(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_instruction *instruction = &walk->scratch.emulator.instruction;
	unsigned target = instruction->registers[0];
	sw_addr sum = 0, value;
	sw_bool has_sum = sw_operand_sum(cpu, instruction, registers, &sum), is_known;
	sw_bool in_frame = has_sum && sw_is_frame_base(cpu, instruction->base);

	if (instruction->operation == SW_OP_STORE && in_frame)
		sw_emulate_store(walk, registers, sum);
	if (instruction->writeback) {
		is_known = sw_value_of(registers, instruction->base, &value);
		sw_assign(walk, registers, instruction->base, is_known,
			  value + (sw_addr)instruction->writeback);
	}
	for (sw_u32 left = instruction->clobbers; left; left &= left - 1)
		sw_assign(walk, registers, (unsigned)__builtin_ctz(left), 0, 0);
	if (instruction->operation == SW_OP_SET) {
		/* Code that makes up a return address is making a call of its own kind. */
		is_known = has_sum &&
			   (target != cpu->return_column || instruction->base != SW_NO_REGISTER);
		sw_assign(walk, registers, target, is_known, sum);
	} else if (instruction->operation == SW_OP_INSERT) {
		is_known = sw_value_of(registers, target, &value);
		sw_assign(walk, registers, target, is_known,
			  (value & ~(0xffffULL << instruction->shift)) |
				  instruction->offset << instruction->shift);
	} else if (instruction->operation == SW_OP_LOAD) {
		if (!sw_has_link(cpu) || instruction->base != SW_NO_REGISTER ||
		    instruction->count > 1)
			return sw_emulate_load(walk, registers, in_frame, sum);
		sw_emulate_literal(walk, registers, sum);
	}
	return SW_EVENT_NONE;
}

/* After clone and vfork, parent and child part by the result, and have different frames. */
static void sw_emulate_flags(struct sw_emulator *emulator, const struct sw_registers *registers,
			     sw_bool in_block)
{
	const sw_u16 zero = 0xf0f0;
	const struct sw_instruction *instruction = &emulator->instruction;
	sw_addr value;

	if (instruction->flags == SW_SETS_FLAGS || (instruction->flags && !in_block))
		emulator->flag_values = SW_ANY_FLAGS;
	if (instruction->operation == SW_OP_TEST_ZERO && emulator->is_first_step &&
	    sw_value_of(registers, instruction->base, &value))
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

/* False if the code alone does not say. A PLT stub jumps through a word that may hold anything. */
static sw_bool sw_jump_target(struct sw_walk *walk, sw_addr *target)
{
	const struct sw_instruction *jump = &walk->scratch.emulator.instruction;
	struct sw_code code;

	return sw_destination(walk, jump, SW_NULL, target) &&
	       (!jump->is_indirect ||
		(sw_spend(walk, SW_READ_WORK) && walk->given.ops->find_code(walk, *target, &code)));
}

static void sw_emulate_leave(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	sw_addr fp, saved = 0, slot;
	const sw_bool has_fp = sw_value_of(registers, cpu->fp, &fp);
	const sw_bool has_saved = has_fp && sw_emulate_word_load(walk, fp, &saved, &slot);

	sw_assign(walk, registers, cpu->sp, has_fp, fp + cpu->word_size);
	sw_assign(walk, registers, cpu->fp, has_saved, saved);
}

static enum sw_event sw_emulate_operation(struct sw_walk *walk, struct sw_registers *registers,
					  sw_addr *next)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_instruction *instruction = &emulator->instruction;

	switch ((enum sw_operation)instruction->operation) {
	case SW_OP_IF_THEN:
		emulator->it_state = (sw_u8)instruction->offset;
		return SW_EVENT_NONE;
	case SW_OP_SYSTEM_CALL:
		return SW_LINKED_CPUS && sw_is_in_sigreturn(walk, registers->pc)
			       ? SW_EVENT_SIGRETURN
			       : SW_EVENT_NONE;
	case SW_OP_CALL:
		return SW_EVENT_CALL;
	case SW_OP_JUMP:
		emulator->repeats++;
		if (sw_jump_target(walk, next))
			return SW_EVENT_NONE;
		return emulator->link_is_restored ? SW_EVENT_RETURNED : SW_EVENT_COMPUTED_JUMP;
	case SW_OP_ALIGN:
		registers->values[walk->given.cpu->sp] &= instruction->offset;
		return SW_EVENT_NONE;
	case SW_OP_LEAVE:
		sw_emulate_leave(walk, registers);
		return SW_EVENT_NONE;
	case SW_OP_BRANCH:
		if (sw_takes_branch(emulator, registers->pc, *next))
			*next = instruction->offset;
		return SW_EVENT_NONE;
	case SW_OP_STUB:
		return SW_EVENT_STUB;
	case SW_OP_RETURN:
		return SW_EVENT_RETURNED;
	case SW_OP_TRAP:
		return SW_EVENT_DEAD_END;
	default:
		return sw_emulate_data(walk, registers);
	}
}

SW_API enum sw_event sw_emulator_execute(struct sw_walk *walk, struct sw_registers *registers)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	const struct sw_instruction *instruction = &emulator->instruction;
	sw_addr next = (registers->pc + instruction->length) & walk->given.cpu->address_mask;
	unsigned block = emulator->it_state;
	enum sw_event event = SW_EVENT_NONE;

	emulator->it_state = block & 7 ? (sw_u8)((block & 0xe0) | (block << 1 & 0x1f)) : 0;
	/* A breakpoint takes the condition of the instruction that it hides. */
	if (instruction->operation == SW_OP_TRAP ||
	    sw_condition_holds(emulator, block ? block >> 4 : instruction->condition,
			       registers->pc)) {
		sw_emulate_flags(emulator, registers, block);
		event = sw_emulate_operation(walk, registers, &next);
	}
	emulator->is_first_step = 0;
	emulator->has_skipped_profiler |= instruction->calls_profiler;
	if (event == SW_EVENT_RETURNED)
		return sw_emulator_return(walk, registers) ? event : SW_EVENT_DEAD_END;
	if (!event)
		registers->pc = next;
	return event;
}

SW_API enum sw_event sw_emulate(struct sw_walk *walk, struct sw_registers *registers,
				unsigned *steps)
{
	while (*steps) {
		enum sw_event event;

		sw_emulator_decode(walk, registers->pc);
		event = sw_emulator_execute(walk, registers);
		--*steps;
		if (event)
			return event;
	}
	return SW_EVENT_DEAD_END;
}

SW_API void sw_emulator_pass_call(struct sw_walk *walk, struct sw_registers *registers)
{
	const struct sw_cpu *cpu = walk->given.cpu;

	sw_assign(walk, registers, cpu->return_column, 0, 0);
	registers->known &= cpu->callee_saved | 1U << cpu->sp;
	registers->pc += walk->scratch.emulator.instruction.length;
	walk->scratch.emulator.flag_values = SW_ANY_FLAGS;
}

static sw_bool sw_read_emulated_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	const struct sw_stored_word *word = sw_find_store(&walk->scratch.emulator, address);
	sw_addr slot;

	/* A frame pointer may lead to another stack. */
	if (!word && !sw_range_has(walk->stack, address, 1))
		return sw_read_stack(walk, address, value);
	return sw_emulate_word_load(walk, address, value, &slot);
}

SW_API SW_NOINLINE sw_bool sw_emulator_step(struct sw_walk *walk, const struct sw_rule *rule,
					    struct sw_registers *registers)
{
	struct sw_emulator *emulator = &walk->scratch.emulator;
	struct sw_registers frame = *registers;
	sw_addr slot;

	walk->anchor.presumed = 0;
	if (sw_step_reading(walk, rule, &frame, registers, &slot, sw_read_emulated_stack) ||
	    sw_has_lost_push(walk, registers))
		return 0;
	if (slot)
		emulator->link_slot = sw_find_store(emulator, slot) ? 0 : slot;
	return 1;
}
