/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Decodes ARM (A32) code. It is thorough about sp and the pc, and only roughly right elsewhere. */
#include "decode.h"

#define SW_ARM_PUSH_LR 0xe52de004

enum sw_arm_opcode { SW_ARM_SUB = 2, SW_ARM_ADD = 4, SW_ARM_CMP = 10, SW_ARM_MOV = 13 };

SW_API void sw_arm_set(struct sw_instruction *instruction, unsigned target, unsigned base,
		       sw_s64 offset)
{
	if (target == SW_ARM_PC) {
		sw_arm_clobber(instruction, target);
		return;
	}
	sw_instruction_operand(instruction, SW_OP_SET, base, offset);
	sw_instruction_add_register(instruction, target);
}

SW_API void sw_arm_sum(struct sw_instruction *instruction, unsigned target, unsigned base,
		       unsigned index, sw_bool subtracts)
{
	if (index == SW_ARM_PC || base == SW_ARM_PC) {
		sw_arm_clobber(instruction, target);
		return;
	}
	sw_arm_set(instruction, target, base, 0);
	instruction->index = (sw_u8)index;
	instruction->scale = subtracts ? -1 : 1;
}

SW_API void sw_arm_address(struct sw_instruction *instruction, unsigned base, sw_u32 offset,
			   struct sw_indexing indexing)
{
	sw_s32 step = indexing.up ? (sw_s32)offset : -(sw_s32)offset;

	sw_instruction_operand(instruction, SW_OP_OTHER, base, indexing.before ? step : 0);
	instruction->writeback = indexing.writes_back ? step : 0;
}

SW_API void sw_arm_transfer(struct sw_instruction *instruction, sw_bool loads, unsigned number)
{
	instruction->operation = loads ? SW_OP_LOAD : SW_OP_STORE;
	sw_instruction_add_register(instruction, number >= SW_ARM_PC ? SW_PC_REGISTER : number);
}

SW_API void sw_arm_decode_multiple(sw_u32 word, struct sw_instruction *instruction)
{
	sw_bool before = sw_bit(word, 24), up = sw_bit(word, 23);
	sw_s32 size;

	for (unsigned number = 0; number <= SW_ARM_PC; number++)
		if (sw_bit(word, number))
			sw_arm_transfer(instruction, sw_bit(word, 20), number);
	size = 4 * instruction->count;
	instruction->base = (sw_u8)sw_bits(word, 19, 16);
	instruction->offset = (sw_addr)(sw_s64)((up ? 0 : -size) + (before == up ? 4 : 0));
	if (sw_bit(word, 21))
		instruction->writeback = up ? size : -size;
}

SW_API void sw_arm_decode_coprocessor(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned first = sw_bits(word, 15, 12), second = sw_bits(word, 19, 16);

	if ((word & 0x0ff00000) == 0x0c500000) /* to two registers */
		instruction->clobbers = 1U << first | 1U << second;
	else if (!sw_bit(word, 25) && sw_bit(word, 21)) /* vpush, vpop and their like */
		sw_arm_address(instruction, second, 4 * sw_bits(word, 7, 0),
			       (struct sw_indexing){ sw_bit(word, 24), sw_bit(word, 23), 1 });
	else if ((word & 0x0f10f010) == 0x0e10f010) /* to the flags */
		instruction->flags = SW_SETS_FLAGS;
	else if ((word & 0x0f100010) == 0x0e100010) /* to a register */
		instruction->clobbers = 1U << first;
}

SW_API void sw_arm_decode_vector_transfer(sw_u32 word, struct sw_instruction *instruction)
{
	if (sw_bits(word, 3, 0) != SW_ARM_PC)
		instruction->clobbers = 1U << sw_bits(word, 19, 16);
}

SW_API void sw_arm_finish(struct sw_instruction *instruction, sw_addr value)
{
	unsigned base = instruction->base;
	sw_bool moves_sp = (base == SW_ARM_SP && instruction->writeback) ||
			   sw_instruction_lists(instruction, SW_ARM_SP);

	/* Compilers also spill lr, but leave sp alone then. mcount pops ip too, to return by it. */
	if (moves_sp && sw_instruction_lists(instruction, SW_ARM_LR)) {
		instruction->saves_link = instruction->operation == SW_OP_STORE;
		instruction->restores_link = instruction->operation == SW_OP_LOAD &&
					     !sw_instruction_lists(instruction, SW_ARM_IP);
	}
	if (instruction->operation == SW_OP_LOAD &&
	    sw_instruction_lists(instruction, SW_PC_REGISTER) && base != SW_ARM_SP &&
	    !sw_instruction_lists(instruction, SW_ARM_SP)) {
		sw_bool is_stub = base == SW_ARM_IP && instruction->count == 1;

		/* A PLT entry ends by loading the pc through ip. */
		sw_instruction_operand(instruction, is_stub ? SW_OP_STUB : SW_OP_JUMP,
				       is_stub ? base : SW_UNTRACKED_REGISTER, 0);
	} else if (base == SW_ARM_PC) {
		instruction->base = SW_NO_REGISTER;
		instruction->offset = (instruction->offset + value) & 0xffffffff;
		instruction->writeback = 0;
	}
}

static void sw_arm_decode_arithmetic(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned opcode = sw_bits(word, 24, 21), base = sw_bits(word, 19, 16);
	unsigned target = sw_bits(word, 15, 12), source = sw_bits(word, 3, 0);
	sw_s64 value = sw_rotate_right(sw_bits(word, 7, 0), 2 * sw_bits(word, 11, 8));
	sw_bool is_immediate = sw_bit(word, 25),
		is_sum = opcode == SW_ARM_ADD || opcode == SW_ARM_SUB;

	instruction->flags = sw_bit(word, 20) ? SW_SETS_FLAGS : SW_KEEPS_FLAGS;
	if (opcode >> 2 == SW_ARM_CMP >> 2) {
		if (opcode == SW_ARM_CMP && is_immediate && !value)
			sw_instruction_operand(instruction, SW_OP_TEST_ZERO, base, 0);
	} else if (target == SW_ARM_PC && instruction->flags) { /* a return from an exception */
		instruction->operation = SW_OP_TRAP;
	} else if ((!is_sum && opcode != SW_ARM_MOV) || (!is_immediate && sw_bits(word, 11, 4))) {
		sw_arm_clobber(instruction, target);
	} else if (is_immediate) {
		sw_arm_set(instruction, target, is_sum ? base : SW_NO_REGISTER,
			   opcode == SW_ARM_SUB ? -value : value);
	} else if (is_sum) {
		sw_arm_sum(instruction, target, base, source, opcode == SW_ARM_SUB);
	} else if (target == SW_ARM_PC) {
		sw_arm_jump_through(instruction, source);
	} else {
		sw_arm_set(instruction, target, source, 0);
	}
}

/* The encodings of comparisons that set no flags. */
static void sw_arm_decode_miscellany(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned target = sw_bits(word, 15, 12), source = sw_bits(word, 3, 0);
	sw_u32 half = sw_bits(word, 19, 16) << 12 | sw_bits(word, 11, 0);

	if ((word & 0x0ffffff0) == 0x012fff10) {
		sw_arm_jump_through(instruction, source);
	} else if ((word & 0x0ffffff0) == 0x012fff30) {
		sw_instruction_operand(instruction, SW_OP_CALL, source, 0);
	} else if ((word & 0x0ff000f0) == 0x01200070 || (word & 0x0fffffff) == 0x0160006e) {
		instruction->operation = SW_OP_TRAP;	/* bkpt, eret */
	} else if ((word & 0x0ff00000) == 0x03000000) { /* movw */
		sw_arm_set(instruction, target, SW_NO_REGISTER, half);
	} else if ((word & 0x0ff00000) == 0x03400000) { /* movt */
		sw_instruction_operand(instruction, SW_OP_INSERT, SW_NO_REGISTER, half);
		sw_instruction_add_register(instruction, target);
		instruction->shift = 16;
	} else if ((word & 0x02000080) == 0x00000080) { /* halfword multiplies */
		instruction->clobbers = 1U << sw_bits(word, 19, 16);
	} else if (target != SW_ARM_PC) {
		instruction->clobbers = 1U << target;
	}
}

static void sw_arm_decode_address(sw_u32 word, sw_bool is_immediate, sw_u32 offset,
				  struct sw_instruction *instruction)
{
	struct sw_indexing indexing = { sw_bit(word, 24), sw_bit(word, 23),
					!sw_bit(word, 24) || sw_bit(word, 21) };

	if (is_immediate) {
		sw_arm_address(instruction, sw_bits(word, 19, 16), offset, indexing);
		return;
	}
	instruction->base = SW_UNTRACKED_REGISTER;
	if (indexing.writes_back)
		instruction->clobbers = 1U << sw_bits(word, 19, 16);
}

/* Multiplies, exclusives, and transfers of halfwords, signed bytes and pairs. */
static void sw_arm_decode_extras(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned first = sw_bits(word, 15, 12), form = sw_bits(word, 6, 5);

	if (!form) {
		if (!sw_bit(word, 24))
			instruction->clobbers = 1U << sw_bits(word, 19, 16);
		if (sw_bits(word, 24, 23))
			instruction->clobbers |= 1U << first;
		return;
	}
	sw_arm_decode_address(word, sw_bit(word, 22), sw_bits(word, 11, 8) << 4 | (word & 15),
			      instruction);
	if (sw_bit(word, 20)) {
		instruction->clobbers |= 1U << first;
	} else if (form != 1) {
		sw_arm_transfer(instruction, form == 2, first);
		sw_arm_transfer(instruction, form == 2, first + 1);
	}
}

static void sw_arm_decode_single(sw_u32 word, struct sw_instruction *instruction)
{
	sw_arm_decode_address(word, !sw_bit(word, 25), sw_bits(word, 11, 0), instruction);
	if (!sw_bit(word, 22))
		sw_arm_transfer(instruction, sw_bit(word, 20), sw_bits(word, 15, 12));
	else if (sw_bit(word, 20))
		instruction->clobbers |= 1U << sw_bits(word, 15, 12);
}

static void sw_arm_decode_media(sw_u32 word, struct sw_instruction *instruction)
{
	sw_bool is_multiply = sw_bits(word, 24, 23) == 2 || sw_bits(word, 24, 20) == 0x18;

	if ((word & 0x01f000e0) == 0x01f000e0) /* udf */
		instruction->operation = SW_OP_TRAP;
	else
		instruction->clobbers =
			1U << (is_multiply ? sw_bits(word, 19, 16) : sw_bits(word, 15, 12));
}

static sw_s64 sw_arm_branch_offset(sw_u32 word)
{
	return sw_sign_extend(sw_bits(word, 23, 0) << 2, 26);
}

static void sw_arm_decode_unconditional(sw_u32 word, struct sw_instruction *instruction)
{
	if (sw_bits(word, 27, 25) == 5) /* blx */
		sw_instruction_operand(instruction, SW_OP_CALL, SW_ARM_PC,
				       sw_arm_branch_offset(word) + (sw_bit(word, 24) ? 2 : 0) +
					       SW_THUMB);
	else if (sw_bits(word, 27, 25) == 4 || sw_bits(word, 27, 24) == 15) /* rfe, srs, data */
		instruction->operation = SW_OP_TRAP;
	else if ((word & 0x0f100000) == 0x04000000)
		sw_arm_decode_vector_transfer(word, instruction);
}

static void sw_arm_decode_conditional(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned group = sw_bits(word, 27, 25);

	instruction->condition = (sw_u8)sw_bits(word, 31, 28);
	if (group == 0 && (word & 0x90) == 0x90)
		sw_arm_decode_extras(word, instruction);
	else if (group <= 1 && (word & 0x01900000) == 0x01000000)
		sw_arm_decode_miscellany(word, instruction);
	else if (group <= 1)
		sw_arm_decode_arithmetic(word, instruction);
	else if (group == 3 && sw_bit(word, 4))
		sw_arm_decode_media(word, instruction);
	else if (group <= 3)
		sw_arm_decode_single(word, instruction);
	else if (group == 4 && sw_bit(word, 22)) /* of another mode's registers */
		instruction->operation = SW_OP_TRAP;
	else if (group == 4)
		sw_arm_decode_multiple(word, instruction);
	else if (group == 5)
		sw_instruction_operand(instruction, sw_bit(word, 24) ? SW_OP_CALL : SW_OP_JUMP,
				       SW_ARM_PC, sw_arm_branch_offset(word));
	else if (sw_bits(word, 27, 24) == 15)
		instruction->operation = SW_OP_SYSTEM_CALL;
	else
		sw_arm_decode_coprocessor(word, instruction);
}

SW_API void sw_arm_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			  struct sw_instruction *instruction)
{
	sw_u32 word = size >= 4 ? sw_code_word(code) : 0;

	sw_instruction_init(instruction, 4);
	if (!word || (pc & 3))
		instruction->operation = SW_OP_TRAP;
	else if (word == SW_ARM_PUSH_LR && size >= 8 && code[7] == 0xeb)
		sw_instruction_profiler_call(instruction, 8);
	else if (sw_bits(word, 31, 28) == 15)
		sw_arm_decode_unconditional(word, instruction);
	else
		sw_arm_decode_conditional(word, instruction);
	/* Any case of a switch will do: add pc, pc, rN or ldr pc, [pc, rN]. Veneers use ip. */
	if ((word & 0x0ffffff0) == 0x008ff100 || (word & 0x0ffffff8) == 0x008ff000)
		sw_instruction_operand(instruction, SW_OP_JUMP, SW_ARM_PC, 0);
	else if ((word & 0x0ffffff0) == 0x079ff100 && size >= 12)
		sw_instruction_operand(instruction, SW_OP_JUMP, SW_NO_REGISTER,
				       sw_code_word(code + 8));
	else if (word == 0xe08ff00c || word == 0xe08cf00f)
		sw_instruction_operand(instruction, SW_OP_STUB, SW_ARM_IP, 0);
	sw_arm_finish(instruction, pc + 8);
}
