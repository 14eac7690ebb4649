/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs EHABI's unwind instructions, which pop registers from a virtual sp, to make a rule. */
#include "ehabi.h"
#include "../runtime/unwind/cpu/arm/descriptor.h"
#include "cursor.h"

#define SW_EHABI_CANNOT_UNWIND 1
#define SW_EHABI_COMPACT 0x80000000U
#define SW_EHABI_FINISH 0xb0
#define SW_EHABI_ALL_REGISTERS 0xffff
#define SW_EHABI_MAX_OFFSET 0x3fffffff

/* Instructions are bytes, taken from the top of each word. */
struct sw_ehabi_program {
	struct sw_cursor words;
	sw_u32 word;
	unsigned bytes_left; /* in `word` */
};

/* As in the CFI reader, the draft's saves are indexed by register. Its CFA is the virtual sp. */
struct sw_ehabi_machine {
	struct sw_rule *draft;
	sw_u32 popped;
	sw_bool is_unsupported;
};

static sw_addr sw_ehabi_target(sw_addr place, sw_u32 word)
{
	return (sw_u32)(place + (sw_u32)sw_sign_extend(word & ~SW_EHABI_COMPACT, 31));
}

SW_API struct sw_ehabi_entry sw_ehabi_entry(const struct sw_ehabi *ehabi, sw_size number)
{
	sw_size offset = number * SW_EHABI_ENTRY_SIZE;
	struct sw_cursor cursor = sw_cursor_at(ehabi->index, ehabi->index_size, offset);
	sw_addr place = ehabi->index_address + offset;
	struct sw_ehabi_entry entry;

	entry.start = sw_ehabi_target(place, sw_cursor_u32(&cursor)) & ~(sw_addr)SW_THUMB;
	entry.word = sw_cursor_u32(&cursor);
	entry.table = sw_ehabi_target(place + 4, entry.word);
	entry.has_table = !(entry.word & SW_EHABI_COMPACT) && entry.word != SW_EHABI_CANNOT_UNWIND;
	return entry;
}

static const char *sw_ehabi_open(const struct sw_ehabi *ehabi, const struct sw_ehabi_entry *entry,
				 struct sw_ehabi_program *program)
{
	struct sw_cursor table = sw_cursor_over(SW_NULL, 0);
	sw_u32 word = entry->word, more_words = 0;
	unsigned personality;

	if (entry->has_table) {
		table = sw_cursor_at(ehabi->tables, ehabi->tables_size,
				     entry->table - ehabi->tables_address);
		word = sw_cursor_u32(&table);
	}
	personality = sw_bits(word, 30, 24);
	program->bytes_left = 3;
	if (!(word & SW_EHABI_COMPACT)) {
		/*
		 * The first word is the address of a personality routine. Those of gcc and clang
		 * keep their unwind instructions after it, in the same form.
		 */
		word = sw_cursor_u32(&table);
		more_words = word >> 24;
	} else if (personality == 1 || personality == 2) {
		more_words = sw_bits(word, 23, 16);
		program->bytes_left = 2;
	} else if (personality) {
		return "it names an unknown personality routine";
	}
	program->word = word;
	program->words = sw_cursor_take(&table, 4ULL * more_words);
	return table.failed ? "its instructions lie outside .ARM.extab" : SW_NULL;
}

static unsigned sw_ehabi_byte(struct sw_ehabi_program *program)
{
	if (!program->bytes_left) {
		program->word = sw_cursor_u32(&program->words);
		program->bytes_left = 4;
	}
	return program->word >> 8 * --program->bytes_left & 0xff;
}

static void sw_ehabi_advance(struct sw_ehabi_machine *machine, sw_s64 distance)
{
	struct sw_cfa *vsp = &machine->draft->cfa;
	sw_s32 *offset = vsp->kind == SW_CFA_LOAD ? &vsp->addend : &vsp->offset;

	if (*offset + distance > SW_EHABI_MAX_OFFSET)
		machine->is_unsupported = 1;
	else
		*offset += (sw_s32)distance;
}

static void sw_ehabi_set_vsp(struct sw_ehabi_machine *machine, unsigned number)
{
	const struct sw_location *save = &machine->draft->saves[number];

	if (!(machine->popped >> number & 1))
		machine->draft->cfa = (struct sw_cfa){ .base = (sw_u8)number };
	else if (save->kind == SW_LOCATION_UNDEFINED)
		machine->is_unsupported = 1;
	else
		machine->draft->cfa = (struct sw_cfa){ .kind = SW_CFA_LOAD,
						       .base = save->base,
						       .offset = save->offset };
}

static void sw_ehabi_pop(struct sw_ehabi_machine *machine, sw_u32 list)
{
	const struct sw_cfa *vsp = &machine->draft->cfa;

	for (sw_u32 left = list; left; left &= left - 1) {
		struct sw_location *save = &machine->draft->saves[__builtin_ctz(left)];

		/*
		 * The virtual sp was itself loaded from the stack, and a rule cannot express a
		 * second load.
		 */
		*save = (struct sw_location){ .kind = SW_LOCATION_UNDEFINED };
		if (vsp->kind == SW_CFA_REGISTER)
			*save = (struct sw_location){ .offset = vsp->offset,
						      .kind = SW_LOCATION_AT_REGISTER,
						      .base = vsp->base };
		sw_ehabi_advance(machine, 4);
	}
	machine->popped |= list;
	if (list >> SW_ARM_SP & 1)
		sw_ehabi_set_vsp(machine, SW_ARM_SP);
}

static sw_bool sw_ehabi_long_advance(struct sw_ehabi_machine *machine,
				     struct sw_ehabi_program *program)
{
	sw_s64 words = 0;

	for (unsigned shift = 0; shift < 35; shift += 7) {
		unsigned byte = sw_ehabi_byte(program);

		words |= (sw_s64)(byte & 0x7f) << shift;
		if (!(byte & 0x80)) {
			sw_ehabi_advance(machine, 0x204 + 4 * words);
			return 1;
		}
	}
	return 0;
}

/* The size of the floating-point or iWMMXt registers that an instruction pops, or 0. */
static unsigned sw_ehabi_other_size(struct sw_ehabi_program *program, unsigned opcode)
{
	unsigned size = 0;

	if (opcode == 0xb3 || opcode == 0xc6 || opcode == 0xc8 || opcode == 0xc9)
		return 8 * ((sw_ehabi_byte(program) & 15) + 1) + (opcode == 0xb3 ? 4 : 0);
	if (opcode == 0xc7) {
		for (unsigned list = sw_ehabi_byte(program); list; list &= list - 1)
			size += 4;
		return size;
	}
	if (opcode >> 3 == 0xb8 >> 3 || opcode >> 3 == 0xc0 >> 3 || opcode >> 3 == 0xd0 >> 3)
		return 8 * ((opcode & 7) + 1) + (opcode < 0xc0 ? 4 : 0);
	return 0;
}

/* False if the opcode is reserved. */
static sw_bool sw_ehabi_execute(struct sw_ehabi_machine *machine, struct sw_ehabi_program *program,
				unsigned opcode)
{
	unsigned low = opcode & 15, operand;

	if (opcode < 0x80) {
		sw_ehabi_advance(machine, ((opcode & 0x3f) + 1LL) * (opcode < 0x40 ? 4 : -4));
	} else if (opcode < 0x90) {
		operand = (low << 8 | sw_ehabi_byte(program)) << SW_R4;
		if (!operand)
			machine->draft->kind = SW_RULE_NONE; /* it refuses to unwind */
		sw_ehabi_pop(machine, operand);
	} else if (opcode < 0xa0) {
		if (low == SW_ARM_SP || low == SW_ARM_PC)
			return 0;
		sw_ehabi_set_vsp(machine, low);
	} else if (opcode < 0xb0) {
		sw_ehabi_pop(machine, ((2U << (low & 7)) - 1) << SW_R4 | (low >> 3) << SW_ARM_LR);
	} else if (opcode == 0xb1) {
		operand = sw_ehabi_byte(program);
		if (!operand || operand > 15)
			return 0;
		sw_ehabi_pop(machine, operand);
	} else if (opcode == 0xb2) {
		return sw_ehabi_long_advance(machine, program);
	} else {
		operand = sw_ehabi_other_size(program, opcode);
		sw_ehabi_advance(machine, operand);
		return operand;
	}
	return 1;
}

static struct sw_location sw_ehabi_location(const struct sw_rule *draft, unsigned number,
					    unsigned target)
{
	struct sw_location save = draft->saves[number];

	save.target = (sw_u8)target;
	if (save.kind && draft->cfa.kind == SW_CFA_REGISTER && save.base == draft->cfa.base)
		return sw_at_cfa(target, save.offset - draft->cfa.offset);
	return save;
}

static void sw_ehabi_finish(const struct sw_ehabi_machine *machine)
{
	struct sw_rule *rule = machine->draft;
	const struct sw_location *first = &rule->saves[0], *pc = &rule->saves[SW_ARM_PC];
	unsigned link = machine->popped >> SW_ARM_PC ? SW_ARM_PC : SW_ARM_LR;

	/* Only a signal frame or pt_regs has all the registers. */
	if (machine->popped == SW_EHABI_ALL_REGISTERS && first->kind && pc->kind &&
	    first->base == pc->base && pc->offset == first->offset + 4 * SW_ARM_PC) {
		sw_arm_context_rule(first->base, first->offset, rule);
		return;
	}
	rule->flags = SW_RULE_AT_CALLS;
	rule->return_address = machine->popped >> link & 1
				       ? sw_ehabi_location(rule, link, 0)
				       : (struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS,
							       .base = SW_ARM_LR };
	for (unsigned number = SW_R4; number <= SW_ARM_R11; number++)
		if (machine->popped >> number & 1)
			rule->saves[rule->save_count++] = sw_ehabi_location(rule, number, number);
	if (machine->is_unsupported || rule->return_address.kind == SW_LOCATION_UNDEFINED)
		sw_rule_init(rule, SW_RULE_UNSUPPORTED);
}

SW_API const char *sw_ehabi_rule(const struct sw_ehabi *ehabi, const struct sw_ehabi_entry *entry,
				 struct sw_rule *rule)
{
	struct sw_ehabi_machine machine = { .draft = rule };
	struct sw_ehabi_program program;
	const char *fault;

	sw_rule_init(rule, SW_RULE_NONE);
	if (entry->word == SW_EHABI_CANNOT_UNWIND)
		return SW_NULL;
	fault = sw_ehabi_open(ehabi, entry, &program);
	if (fault)
		return fault;
	rule->kind = SW_RULE_FRAME;
	rule->cfa.base = SW_ARM_SP;
	while (!fault && rule->kind && (program.bytes_left || sw_cursor_left(&program.words))) {
		unsigned opcode = sw_ehabi_byte(&program);

		if (opcode == SW_EHABI_FINISH)
			break;
		if (!sw_ehabi_execute(&machine, &program, opcode) || program.words.failed)
			fault = "it has an unknown or damaged instruction";
	}
	if (fault || !rule->kind)
		sw_rule_init(rule, SW_RULE_NONE);
	else
		sw_ehabi_finish(&machine);
	return fault;
}

SW_API void sw_ehabi_find_rule(const struct sw_ehabi *ehabi, sw_addr site, struct sw_rule *rule)
{
	sw_size low = 0, high = sw_ehabi_count(ehabi);
	struct sw_ehabi_entry entry;

	while (low < high) {
		sw_size middle = low + (high - low) / 2;

		if (sw_ehabi_entry(ehabi, middle).start <= site)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low) {
		sw_rule_init(rule, SW_RULE_NONE);
		return;
	}
	entry = sw_ehabi_entry(ehabi, low - 1);
	sw_ehabi_rule(ehabi, &entry, rule);
}
