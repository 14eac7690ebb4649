/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "call_site.h"

#define SW_MAX_STUB_INSTRUCTIONS 2 /* a landing pad and a jump */

SW_API sw_bool sw_read_call_site(struct sw_walk *walk, sw_addr end, struct sw_call_site *site)
{
	site->mode = (sw_u8)(end & sw_mode_mask(walk->given.cpu));
	end -= site->mode;
	site->end = end;
	site->size = SW_CODE_WINDOW;
	if (walk->given.ops->read_bytes(walk, end - site->size, site->code, site->size))
		return 1;
	site->size = (unsigned)((end - 1) % SW_SMALLEST_PAGE) + 1;
	return site->size < SW_CODE_WINDOW &&
	       walk->given.ops->read_bytes(walk, end - site->size, site->code, site->size);
}

SW_API unsigned sw_read_code(struct sw_walk *walk, sw_addr address, sw_u8 *code, unsigned size)
{
	unsigned in_page = SW_SMALLEST_PAGE - (unsigned)(address % SW_SMALLEST_PAGE);

	if (walk->given.ops->read_bytes(walk, address, code, size))
		return size;
	return in_page < size && walk->given.ops->read_bytes(walk, address, code, in_page) ? in_page
											   : 0;
}

static sw_bool sw_add_register(const struct sw_registers *registers, unsigned number, int scale,
			       sw_addr *sum)
{
	if (number == SW_NO_REGISTER)
		return 1;
	if (!registers || number >= SW_MAX_REGISTERS || !sw_register_known(registers, number))
		return 0;
	*sum += registers->values[number] * (sw_addr)scale;
	return 1;
}

SW_API sw_bool sw_operand_sum(const struct sw_cpu *cpu, const struct sw_instruction *instruction,
			      const struct sw_registers *registers, sw_addr *sum)
{
	*sum = instruction->offset;
	if (!sw_add_register(registers, instruction->base, 1, sum) ||
	    !sw_add_register(registers, instruction->index, instruction->scale, sum))
		return 0;
	*sum &= cpu->address_mask;
	return 1;
}

SW_API sw_bool sw_destination(struct sw_walk *walk, const struct sw_instruction *instruction,
			      const struct sw_registers *registers, sw_addr *destination)
{
	sw_addr sum;

	if (!sw_operand_sum(walk->given.cpu, instruction, registers, &sum))
		return 0;
	*destination = instruction->is_indirect ? 0 : sum;
	return !instruction->is_indirect ||
	       walk->given.ops->read_bytes(walk, sum, destination, walk->given.cpu->word_size);
}

/* Code cannot be decoded backwards, so callers try each length. */
static sw_bool sw_decode_call(const struct sw_cpu *cpu, const struct sw_call_site *site,
			      unsigned length, struct sw_instruction *call)
{
	cpu->decode(site->code + site->size - length, length, site->end - length, call);
	return call->operation == SW_OP_CALL && call->length == length;
}

SW_API sw_bool sw_call_target(struct sw_walk *walk, const struct sw_call_site *site,
			      sw_addr *target)
{
	struct sw_instruction call;
	struct sw_code code;

	for (unsigned length = 1; length <= site->size; length++)
		if (sw_decode_call(walk->given.cpu, site, length, &call) &&
		    sw_destination(walk, &call, SW_NULL, target) &&
		    walk->given.ops->find_code(walk, *target, &code))
			return 1;
	return 0;
}

SW_API sw_bool sw_may_call_code(struct sw_walk *walk, const struct sw_call_site *site,
				struct sw_range known_code)
{
	struct sw_instruction call;
	struct sw_code code;

	for (unsigned length = 1; length <= site->size; length++)
		if (sw_decode_call(walk->given.cpu, site, length, &call) &&
		    (call.is_indirect || call.base != SW_NO_REGISTER ||
		     sw_range_has(known_code, call.offset, 1) ||
		     walk->given.ops->find_code(walk, call.offset, &code)))
			return 1;
	return 0;
}

/* Is there a PLT stub at `stub` that leads to walk->frame.pc? */
static sw_bool sw_stub_came_here(struct sw_walk *walk, sw_addr stub)
{
	struct sw_instruction instruction;
	sw_u8 code[SW_CODE_WINDOW];
	unsigned size = sw_read_code(walk, stub, code, sizeof(code)), used = 0;
	sw_addr destination;

	for (unsigned i = 0; i < SW_MAX_STUB_INSTRUCTIONS; i++, used += instruction.length) {
		walk->given.cpu->decode(code + used, size - used, stub + used, &instruction);
		if (instruction.operation != SW_OP_OTHER)
			break;
	}
	return instruction.operation == SW_OP_JUMP &&
	       sw_destination(walk, &instruction, &walk->anchor.registers, &destination) &&
	       destination == walk->frame.pc;
}

SW_API sw_bool sw_call_came_here(struct sw_walk *walk, const struct sw_call_site *site)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_instruction call;
	sw_addr target;

	for (unsigned length = 1; length <= site->size; length++) {
		if (!sw_decode_call(cpu, site, length, &call))
			continue;
		/* The call read its operand before it pushed. */
		if (call.base == cpu->sp)
			call.offset += cpu->word_size;
		if (sw_destination(walk, &call, &walk->anchor.registers, &target) &&
		    (target == walk->frame.pc ||
		     (!call.is_indirect && call.base == SW_NO_REGISTER &&
		      sw_stub_came_here(walk, target))))
			return 1;
	}
	return 0;
}
