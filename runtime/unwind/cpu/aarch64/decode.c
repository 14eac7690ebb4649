/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Decodes aarch64 code. It is thorough about sp and the pc, and only roughly right elsewhere. */
#include "descriptor.h"

#define SW_A64_MOV_X9_X30 0xaa1e03e9

/* In most fields register 31 is not sp, but reads as zero and drops what is written to it. */
static unsigned sw_a64_not_sp(unsigned number)
{
	return number == SW_AARCH64_SP ? SW_NO_REGISTER : number;
}

static void sw_a64_clobber(struct sw_instruction *instruction, unsigned number)
{
	if (number != SW_AARCH64_SP)
		instruction->clobbers |= 1U << number;
}

static void sw_a64_set(struct sw_instruction *instruction, unsigned target, unsigned base,
		       sw_s64 offset)
{
	sw_instruction_operand(instruction, SW_OP_SET, base, offset);
	sw_instruction_add_register(instruction, target);
}

static void sw_a64_decode_immediate(sw_u32 word, struct sw_instruction *instruction)
{
	enum { SUM = 2, TAGGED_SUM, LOGIC, MOVE };
	enum { MOVZ = 2, MOVK, ANDS = 3 };
	unsigned group = sw_bits(word, 25, 23), opcode = sw_bits(word, 30, 29), target = word & 31;
	unsigned shift = 16 * sw_bits(word, 22, 21);
	sw_s64 value = sw_bits(word, 21, 10) << (sw_bit(word, 22) ? 12 : 0);

	if (group == SUM && !sw_bit(word, 29) && sw_bit(word, 31)) {
		sw_a64_set(instruction, target, sw_bits(word, 9, 5),
			   sw_bit(word, 30) ? -value : value);
	} else if (group == MOVE && opcode == MOVZ) {
		sw_a64_set(instruction, sw_a64_not_sp(target), SW_NO_REGISTER,
			   (sw_s64)((sw_u64)sw_bits(word, 20, 5) << shift));
	} else if (group == MOVE && opcode == MOVK) {
		sw_instruction_operand(instruction, SW_OP_INSERT, SW_NO_REGISTER,
				       sw_bits(word, 20, 5));
		sw_instruction_add_register(instruction, sw_a64_not_sp(target));
		instruction->shift = (sw_u8)shift;
	} else if (group == TAGGED_SUM || (group == LOGIC && opcode != ANDS)) {
		instruction->clobbers = 1U << target;
	} else {
		sw_a64_clobber(instruction, target);
	}
}

static void sw_a64_decode_register(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned target = word & 31, second = sw_a64_not_sp(sw_bits(word, 20, 16));

	if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
		sw_a64_set(instruction, sw_a64_not_sp(target), second, 0);
	} else if ((word & 0xbfe07c00) == 0x8b206000) { /* add or sub, in the form that takes sp */
		sw_a64_set(instruction, target, sw_bits(word, 9, 5), 0);
		instruction->index = (sw_u8)second;
		instruction->scale = sw_bit(word, 30) ? -1 : 1;
	} else if ((word & 0x3fe00000) == 0x0b200000) { /* the same, with an extension */
		instruction->clobbers = 1U << target;
	} else if ((word & 0x1fe00000) != 0x1a400000 && word >> 16 != 0xdac1) {
		/* ccmp has no target, and pacia and its like change only a signature. */
		sw_a64_clobber(instruction, target);
	}
}

static void sw_a64_decode_indirect(sw_u32 word, struct sw_instruction *instruction)
{
	enum { BR, BLR, RET };
	unsigned opcode = sw_bits(word, 23, 21), base = sw_bits(word, 9, 5);

	if (opcode == BLR)
		sw_instruction_operand(instruction, SW_OP_CALL, base, 0);
	else if (opcode == RET && (base == SW_X30 || sw_bit(word, 11)))
		instruction->operation = SW_OP_RETURN;
	else if (opcode == BR && base == SW_X17)
		sw_instruction_operand(instruction, SW_OP_STUB, base, 0);
	else if (opcode <= RET)
		sw_instruction_operand(instruction, SW_OP_JUMP, base, 0);
	else
		instruction->operation = SW_OP_TRAP;
}

static void sw_a64_go(struct sw_instruction *instruction, enum sw_operation kind, sw_addr pc,
		      sw_u32 instructions, unsigned bits)
{
	sw_instruction_operand(instruction, kind, SW_NO_REGISTER,
			       (sw_s64)(pc + (sw_addr)(4LL * sw_sign_extend(instructions, bits))));
}

static void sw_a64_decode_control(sw_u32 word, sw_addr pc, struct sw_instruction *instruction)
{
	if ((word & 0x7c000000) == 0x14000000)
		sw_a64_go(instruction, sw_bit(word, 31) ? SW_OP_CALL : SW_OP_JUMP, pc,
			  sw_bits(word, 25, 0), 26);
	else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000)
		sw_a64_go(instruction, SW_OP_BRANCH, pc, sw_bits(word, 23, 5), 19);
	else if ((word & 0x7e000000) == 0x36000000)
		sw_a64_go(instruction, SW_OP_BRANCH, pc, sw_bits(word, 18, 5), 14);
	else if (word >> 25 == 0x6b)
		sw_a64_decode_indirect(word, instruction);
	else if (word >> 21 == 0x6a0)
		instruction->operation = SW_OP_SYSTEM_CALL;
	else if (word >> 24 != 0xd5)
		instruction->operation = SW_OP_TRAP;
	else if (sw_bit(word, 21)) /* mrs */
		sw_a64_clobber(instruction, word & 31);
}

/* Adds a register to a load or store. Only whole general registers are followed. */
static void sw_a64_transfer(struct sw_instruction *instruction, sw_bool loads, sw_bool is_whole,
			    unsigned number)
{
	if (is_whole) {
		instruction->operation = loads ? SW_OP_LOAD : SW_OP_STORE;
		sw_instruction_add_register(instruction, sw_a64_not_sp(number));
	} else if (loads) {
		sw_a64_clobber(instruction, number);
	}
}

/* Pairs and single registers encode their indexing alike. */
static void sw_a64_address(struct sw_instruction *instruction, sw_u32 word, sw_s32 offset,
			   unsigned indexing)
{
	enum { AFTER = 1, BEFORE = 3 };

	sw_instruction_operand(instruction, SW_OP_OTHER, sw_bits(word, 9, 5),
			       indexing == AFTER ? 0 : offset);
	if (indexing == AFTER || indexing == BEFORE)
		instruction->writeback = offset;
}

static void sw_a64_decode_pair(sw_u32 word, struct sw_instruction *instruction)
{
	sw_bool is_vector = sw_bit(word, 26), loads = sw_bit(word, 22);
	unsigned size = word >> 30, scale = is_vector ? 4U << size : 4U << size / 2;

	sw_a64_address(instruction, word, sw_sign_extend(sw_bits(word, 21, 15), 7) * (sw_s32)scale,
		       sw_bits(word, 24, 23));
	if (is_vector)
		return;
	sw_a64_transfer(instruction, loads, size == 2, word & 31);
	sw_a64_transfer(instruction, loads, size == 2, sw_bits(word, 14, 10));
}

static void sw_a64_decode_single(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned size = word >> 30, opcode = sw_bits(word, 23, 22);
	sw_bool is_atomic = (word & 0x01200c00) == 0x00200000;

	if (sw_bit(word, 24))
		sw_a64_address(instruction, word, (sw_s32)(sw_bits(word, 21, 10) << size), 0);
	else if (!sw_bit(word, 21))
		sw_a64_address(instruction, word, sw_sign_extend(sw_bits(word, 20, 12), 9),
			       sw_bits(word, 11, 10));
	else
		instruction->base = SW_UNTRACKED_REGISTER;
	if (!sw_bit(word, 26) && (is_atomic || size != 3 || opcode != 2)) /* no prefetch */
		sw_a64_transfer(instruction, opcode || is_atomic, size == 3, word & 31);
}

static void sw_a64_decode_memory(sw_u32 word, struct sw_instruction *instruction)
{
	if ((word & 0x38000000) == 0x28000000)
		sw_a64_decode_pair(word, instruction);
	else if ((word & 0x38000000) == 0x38000000)
		sw_a64_decode_single(word, instruction);
	else if ((word & 0xbe800000) == 0x0c800000 || /* vectors, with writeback */
		 (word & 0xff200400) == 0xd9200400)   /* tags, with writeback */
		instruction->clobbers = 1U << sw_bits(word, 9, 5);
	else if (!sw_bit(word, 26) && (sw_bit(word, 22) || sw_bits(word, 28, 24) == 0x18))
		sw_a64_clobber(instruction, word & 31);
}

SW_API void sw_aarch64_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			      struct sw_instruction *instruction)
{
	sw_u32 word = size >= 4 ? sw_code_word(code) : 0;
	unsigned group = sw_bits(word, 28, 25);

	sw_instruction_init(instruction, 4);
	if (!word || (pc & 3) || group == 1 || group == 3 || (!group && !sw_bit(word, 31)))
		instruction->operation = SW_OP_TRAP;
	else if (word == SW_A64_MOV_X9_X30 && size >= 8 && code[7] >> 2 == 0x25)
		sw_instruction_profiler_call(instruction, 8);
	else if (group >> 1 == 4)
		sw_a64_decode_immediate(word, instruction);
	else if (group >> 1 == 5)
		sw_a64_decode_control(word, pc, instruction);
	else if ((group & 5) == 4)
		sw_a64_decode_memory(word, instruction);
	else if ((group & 7) == 5)
		sw_a64_decode_register(word, instruction);
	/* addvl and addpl; any other vector instruction is taken to spare the saved registers. */
	else if ((word & 0xffa0f800) == 0x04205000 || (word & 31) < SW_X19)
		instruction->clobbers = 1U << (word & 31);
	if (instruction->base == SW_AARCH64_SP && sw_instruction_lists(instruction, SW_X30)) {
		instruction->saves_link = instruction->operation == SW_OP_STORE;
		/* Compilers also spill x30, but reload it neither with x29 nor by a pop. */
		instruction->restores_link =
			instruction->operation == SW_OP_LOAD &&
			(instruction->writeback || sw_instruction_lists(instruction, SW_X29));
	}
}
