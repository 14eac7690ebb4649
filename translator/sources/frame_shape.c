/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/sources/frame_shape.h"

#define MAX_FRAME_SIZE (1 << 20)

static sw_s32 entry_sp(const struct sw_cpu *cpu)
{
	return cpu->has_link ? 0 : -cpu->word_size;
}

void sw_frame_shape_init(const struct sw_cpu *cpu, struct sw_frame_shape *shape)
{
	*shape = (struct sw_frame_shape){ .sp = entry_sp(cpu), .fp_register = SW_NO_REGISTER };
}

static bool is_preserved(const struct sw_cpu *cpu, unsigned number)
{
	return number < SW_MAX_REGISTERS && ((cpu->callee_saved >> number & 1) ||
					     (cpu->has_link && number == cpu->return_column));
}

/* The place of base + offset, if that is in the frame or near it. */
static bool place_of(const struct sw_cpu *cpu, const struct sw_frame_shape *shape, unsigned base,
		     sw_addr offset, sw_s32 *place)
{
	if ((base != cpu->sp && base != shape->fp_register) || base == SW_NO_REGISTER ||
	    ((offset + MAX_FRAME_SIZE) & cpu->address_mask) > 2ULL * MAX_FRAME_SIZE)
		return false;
	*place = (base == cpu->sp ? shape->sp : shape->fp) + (sw_s32)offset;
	return true;
}

static bool operand_place(const struct sw_cpu *cpu, const struct sw_frame_shape *shape,
			  const struct sw_instruction *instruction, sw_s32 *place)
{
	return instruction->index == SW_NO_REGISTER &&
	       place_of(cpu, shape, instruction->base, instruction->offset, place);
}

/* The register gets a value that is not followed. */
static bool overwrite(const struct sw_cpu *cpu, struct sw_frame_shape *shape, unsigned number)
{
	if (number == shape->fp_register) {
		shape->fp_register = SW_NO_REGISTER;
		shape->fp = 0;
	}
	return number != cpu->sp && (!is_preserved(cpu, number) || shape->saves[number]);
}

static bool move_sp(const struct sw_cpu *cpu, struct sw_frame_shape *shape, sw_s32 place)
{
	shape->sp = place;
	for (unsigned number = 0; number < SW_MAX_REGISTERS; number++)
		if (shape->saves[number] && shape->saves[number] < place)
			return false;
	return place <= entry_sp(cpu) && place > -MAX_FRAME_SIZE;
}

static bool set(const struct sw_cpu *cpu, struct sw_frame_shape *shape,
		const struct sw_instruction *instruction)
{
	unsigned target = instruction->registers[0];
	sw_s32 place = 0;
	bool is_in_frame = operand_place(cpu, shape, instruction, &place);

	/* i386 code is padded with these. */
	if (target == instruction->base && instruction->index == SW_NO_REGISTER &&
	    !instruction->offset)
		return true;
	if (target == cpu->sp)
		return is_in_frame && move_sp(cpu, shape, place);
	if (!overwrite(cpu, shape, target))
		return false;
	if (is_in_frame && target < SW_MAX_REGISTERS &&
	    ((cpu->frame_pointers | 1U << cpu->fp) >> target & 1)) {
		shape->fp_register = target;
		shape->fp = place;
	}
	return true;
}

static bool store(const struct sw_cpu *cpu, struct sw_frame_shape *shape, unsigned source,
		  sw_s32 place)
{
	for (unsigned number = 0; number < SW_MAX_REGISTERS; number++)
		if (shape->saves[number] && shape->saves[number] == place)
			return false;
	if (is_preserved(cpu, source) && !shape->saves[source] && !(shape->lost >> source & 1) &&
	    place < entry_sp(cpu))
		shape->saves[source] = place;
	return true;
}

static bool load(const struct sw_cpu *cpu, struct sw_frame_shape *shape, unsigned target,
		 sw_s32 place)
{
	if (target == SW_PC_REGISTER) {
		target = cpu->return_column;
		if (shape->saves[target] != place)
			return false;
	}
	/* i386 finds its pc by calling a function that returns it in a saved register. */
	if (!cpu->has_link && place == entry_sp(cpu) && is_preserved(cpu, target) &&
	    !shape->saves[target]) {
		shape->lost |= 1U << target;
		return true;
	}
	if (!overwrite(cpu, shape, target))
		return false;
	if (is_preserved(cpu, target) && shape->saves[target] == place)
		shape->saves[target] = 0;
	return true;
}

static bool transfer(const struct sw_cpu *cpu, struct sw_frame_shape *shape,
		     const struct sw_instruction *instruction)
{
	sw_s32 place = 0;
	bool is_in_frame = operand_place(cpu, shape, instruction, &place), is_known = true;

	for (unsigned i = 0; is_known && i < instruction->count; i++, place += cpu->word_size) {
		unsigned number = instruction->registers[i];

		if (instruction->operation == SW_OP_STORE)
			is_known = !is_in_frame || store(cpu, shape, number, place);
		else
			is_known = is_in_frame ? load(cpu, shape, number, place)
					       : overwrite(cpu, shape, number);
	}
	return is_known;
}

static bool leave(const struct sw_cpu *cpu, struct sw_frame_shape *shape)
{
	sw_s32 place = shape->fp;

	return shape->fp_register == cpu->fp && load(cpu, shape, cpu->fp, place) &&
	       move_sp(cpu, shape, place + cpu->word_size);
}

static bool operate(const struct sw_cpu *cpu, struct sw_frame_shape *shape,
		    const struct sw_instruction *instruction)
{
	switch (instruction->operation) {
	case SW_OP_SET:
		return set(cpu, shape, instruction);
	case SW_OP_INSERT:
		return overwrite(cpu, shape, instruction->registers[0]);
	case SW_OP_LOAD:
	case SW_OP_STORE:
		return transfer(cpu, shape, instruction);
	case SW_OP_LEAVE:
		return leave(cpu, shape);
	case SW_OP_CALL:
		return !cpu->has_link || overwrite(cpu, shape, cpu->return_column);
	case SW_OP_ALIGN:
	case SW_OP_ALLOCATE:
	case SW_OP_TRAP:
		return false;
	default:
		return !instruction->calls_profiler;
	}
}

bool sw_frame_shape_apply(const struct sw_cpu *cpu, struct sw_frame_shape *shape,
			  const struct sw_instruction *instruction)
{
	if (!operate(cpu, shape, instruction))
		return false;
	for (unsigned number = 0; number < SW_MAX_REGISTERS; number++)
		if ((instruction->clobbers >> number & 1) && !overwrite(cpu, shape, number))
			return false;
	if (!instruction->writeback)
		return true;
	return instruction->base == cpu->sp
		       ? move_sp(cpu, shape, shape->sp + instruction->writeback)
		       : overwrite(cpu, shape, instruction->base);
}

bool sw_frame_shape_is_empty(const struct sw_cpu *cpu, const struct sw_frame_shape *shape)
{
	for (unsigned number = 0; number < SW_MAX_REGISTERS; number++)
		if (shape->saves[number])
			return false;
	return shape->sp == entry_sp(cpu);
}

bool sw_restores_sp(const struct sw_cpu *cpu, const struct sw_instruction *instruction)
{
	return instruction->operation == SW_OP_LEAVE ||
	       (instruction->operation == SW_OP_SET && instruction->registers[0] == cpu->sp &&
		instruction->base != cpu->sp);
}

void sw_frame_shape_rule(const struct sw_cpu *cpu, const struct sw_frame_shape *shape,
			 bool prefer_fp, struct sw_rule *rule)
{
	cpu->entry_rule(cpu, rule);
	rule->cfa.offset = -shape->sp;
	if (prefer_fp && shape->fp_register != SW_NO_REGISTER) {
		rule->cfa.base = (sw_u8)shape->fp_register;
		rule->cfa.offset = -shape->fp;
	}
	for (unsigned number = 0; number < SW_MAX_REGISTERS; number++) {
		if (shape->saves[number] && number == cpu->return_column)
			rule->return_address = sw_at_cfa(0, shape->saves[number]);
		else if (shape->saves[number])
			rule->saves[rule->save_count++] = sw_at_cfa(number, shape->saves[number]);
		else if (shape->lost >> number & 1)
			rule->saves[rule->save_count++] =
				(struct sw_location){ .target = (sw_u8)number };
	}
}
