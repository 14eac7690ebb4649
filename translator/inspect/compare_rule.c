/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/compare_rule.h"
#include "runtime/unwind/cpu/arm/descriptor.h"
#include "runtime/unwind/cpu/x86/descriptor.h"
#include "runtime/unwind/step.h"

#include <dwarf.h>

#define STACK_DEPTH 16

struct machine {
	const struct sw_cpu *cpu;
	sw_addr pc, cfa;
	bool used_pc;
	sw_addr stack[STACK_DEPTH];
	unsigned depth;
};

enum outcome { KNOWN, UNCHANGED, UNDEFINED, NOT_EVALUATED };

static sw_addr word_at(const struct sw_cpu *cpu, sw_addr address)
{
	address = ((address & cpu->address_mask) ^ 0x5bd1e995) * 0x9e3779b97f4a7c15ULL;
	return (address ^ address >> 29) & cpu->address_mask;
}

static sw_addr register_value(struct machine *machine, sw_u64 number)
{
	if (number < machine->cpu->value_count)
		return word_at(machine->cpu, number);
	machine->used_pc = true;
	return machine->pc;
}

static bool push_operand(struct machine *machine, const Dwarf_Op *op)
{
	sw_addr value;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		value = op->atom - (unsigned)DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		value = op->number;
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		value = register_value(machine, op->atom - (unsigned)DW_OP_breg0) + op->number;
	else if (op->atom == DW_OP_bregx)
		value = register_value(machine, op->number) + op->number2;
	else if (op->atom == DW_OP_regx)
		value = register_value(machine, op->number);
	else if (op->atom == DW_OP_call_frame_cfa)
		value = machine->cfa;
	else
		return false;
	if (machine->depth == STACK_DEPTH)
		return false;
	machine->stack[machine->depth++] = value;
	return true;
}

static bool combine(unsigned atom, sw_addr *left, sw_addr right)
{
	if (atom == DW_OP_plus)
		*left += right;
	else if (atom == DW_OP_minus)
		*left -= right;
	else if (atom == DW_OP_mul)
		*left *= right;
	else if (atom == DW_OP_and)
		*left &= right;
	else if (atom == DW_OP_shl)
		*left <<= right & 63;
	else if (atom == DW_OP_ge)
		*left = (sw_s64)*left >= (sw_s64)right;
	else
		return false;
	return true;
}

static bool evaluate(struct machine *machine, const Dwarf_Op *ops, size_t count, sw_addr *value)
{
	machine->depth = 0;
	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		sw_addr *top;

		if (op->atom == DW_OP_stack_value || push_operand(machine, op))
			continue;
		if (!machine->depth)
			return false;
		top = &machine->stack[machine->depth - 1];
		if (op->atom == DW_OP_deref)
			*top = word_at(machine->cpu, *top);
		else if (op->atom == DW_OP_plus_uconst)
			*top += op->number;
		else if (op->atom == DW_OP_drop ||
			 (machine->depth > 1 && combine(op->atom, top - 1, *top)))
			machine->depth--;
		else
			return false;
	}
	if (machine->depth)
		*value = machine->stack[machine->depth - 1] & machine->cpu->address_mask;
	return machine->depth;
}

static enum outcome recover(struct machine *machine, Dwarf_Frame *frame, int number, sw_addr *value)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, storage, &ops, &count) != 0)
		return NOT_EVALUATED;
	if (!count && ops)
		return UNDEFINED;
	if (!count) {
		*value = word_at(machine->cpu, (unsigned)number);
		return UNCHANGED;
	}
	if (!evaluate(machine, ops, count, value))
		return NOT_EVALUATED;
	if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
		*value = word_at(machine->cpu, *value);
	return KNOWN;
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	*stack = (struct sw_range){ address, walk->given.cpu->word_size };
	return true;
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	*value = word_at(walk->given.cpu, address);
	return true;
}

static bool step(const struct sw_cpu *cpu, const struct sw_rule *rule, sw_addr pc,
		 struct sw_registers *caller)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack };
	struct sw_walk walk = { .given = { .ops = &ops, .cpu = cpu } };
	struct sw_registers frame = { .pc = pc };
	sw_addr slot;

	for (unsigned number = 0; number < cpu->value_count; number++)
		sw_register_set(&frame, number, word_at(cpu, number));
	return sw_step(&walk, rule, &frame, caller, &slot) == SW_STOP_NONE;
}

/*
 * libdw's defaults for x86_64 preserve register 0 (rax) where the ABI preserves 3 (rbx). For arm32
 * they leave out r9, which Linux preserves.
 */
static bool is_libdw_default(const struct sw_cpu *cpu, const struct sw_rule *rule, unsigned number,
			     enum outcome outcome)
{
	if (sw_rule_save(rule, number))
		return false;
	if (cpu->elf_machine == SW_MACHINE_ARM)
		return number == SW_ARM_R9 && outcome == UNDEFINED;
	return cpu->elf_machine == SW_MACHINE_X86_64 &&
	       ((number == SW_RAX && outcome == UNCHANGED) ||
		(number == SW_RBX && outcome == UNDEFINED));
}

static void compare_registers(struct machine *machine, const struct sw_rule *rule,
			      Dwarf_Frame *frame, const struct sw_registers *caller,
			      struct sw_comparison *result)
{
	const struct sw_cpu *cpu = machine->cpu;
	unsigned column = (unsigned)dwarf_frame_info(frame, NULL, NULL, NULL);

	for (unsigned number = 0; number < cpu->value_count && !result->difference; number++) {
		sw_addr value = 0;
		enum outcome outcome = recover(machine, frame, (int)number, &value);
		bool is_known = outcome == KNOWN || outcome == UNCHANGED, agrees;

		if (number == cpu->return_column || number == column ||
		    is_libdw_default(cpu, rule, number, outcome))
			continue;
		if (sw_register_known(caller, number)) {
			agrees = is_known && value == caller->values[number];
		} else {
			agrees = outcome != UNCHANGED;
			result->loses_register |= outcome != UNDEFINED;
		}
		if (!agrees)
			result->difference = cpu->register_names[number];
	}
}

static sw_addr unsigned_pc(const struct sw_cpu *cpu, const struct sw_rule *rule, sw_addr pc)
{
	return rule->flags & SW_RULE_INTERRUPT ? pc : sw_strip_signature(pc, cpu->signature_mask);
}

struct sw_comparison sw_compare_frame(const struct sw_cpu *cpu, const struct sw_rule *rule,
				      Dwarf_Frame *frame, sw_addr pc)
{
	struct machine machine = { .cpu = cpu, .pc = pc };
	struct sw_comparison result = { 0 };
	struct sw_registers caller;
	bool is_signal_frame;
	int column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	Dwarf_Op *ops;
	size_t count;
	bool has_cfa = !dwarf_frame_cfa(frame, &ops, &count) &&
		       evaluate(&machine, ops, count, &machine.cfa);
	sw_addr return_address = 0;
	enum outcome outcome = recover(&machine, frame, column, &return_address);

	/*
	 * A CIE may name any register as the return column. libdw calls a scratch register
	 * undefined until a rule describes it, but this one has the return address until then.
	 */
	if (outcome == UNDEFINED && column != cpu->return_column && rule->kind == SW_RULE_FRAME &&
	    rule->return_address.kind == SW_LOCATION_REGISTER_PLUS &&
	    rule->return_address.base == column) {
		outcome = UNCHANGED;
		return_address = word_at(cpu, (unsigned)column);
	}
	result.depends_on_pc = machine.used_pc || rule->cfa.kind == SW_CFA_PLT;
	if (rule->kind == SW_RULE_END || outcome == UNDEFINED) {
		if (rule->kind != SW_RULE_END || outcome != UNDEFINED)
			result.difference = "whether the stack ends";
	} else if (!has_cfa || !step(cpu, rule, pc, &caller)) {
		result.difference = "the CFA";
	} else if (outcome == NOT_EVALUATED ||
		   caller.pc != unsigned_pc(cpu, rule, return_address)) {
		result.difference = "the return address";
	} else if (is_signal_frame != !!(rule->flags & SW_RULE_INTERRUPT)) {
		result.difference = "whether it is a signal frame";
	} else {
		compare_registers(&machine, rule, frame, &caller, &result);
	}
	return result;
}
