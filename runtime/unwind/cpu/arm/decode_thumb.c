/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Decodes Thumb and Thumb-2 code, as thoroughly as decode.c does ARM code. */
#include "decode.h"

enum sw_thumb_opcode { SW_THUMB_ORR = 2, SW_THUMB_ADD = 8, SW_THUMB_SUB = 13 };

static const struct sw_indexing sw_compact_offset = { .before = 1, .up = 1 };

/* `distance` counts from the instruction's address plus 4. */
static void sw_thumb_go(struct sw_instruction *instruction, enum sw_operation kind, sw_addr pc,
			sw_s64 distance)
{
	sw_instruction_operand(instruction, kind, SW_NO_REGISTER,
			       (sw_s64)((pc + 4 + (sw_addr)distance + SW_THUMB) & 0xffffffff));
}

static void sw_thumb_decode_low_arithmetic(sw_u32 half, struct sw_instruction *instruction)
{
	unsigned low = half & 7, middle = sw_bits(half, 5, 3), high = sw_bits(half, 10, 8);
	sw_s64 byte = half & 0xff, small = sw_bits(half, 8, 6);

	instruction->flags = SW_SETS_FLAGS_OUTSIDE_IT;
	if (half >> 10 == 7) {
		sw_arm_set(instruction, low, middle, sw_bit(half, 9) ? -small : small);
	} else if (half >> 11 == 4) {
		sw_arm_set(instruction, high, SW_NO_REGISTER, byte);
	} else if (half >> 12 == 3) {
		sw_arm_set(instruction, high, high, sw_bit(half, 11) ? -byte : byte);
	} else if (half >> 11 == 5 || half >> 6 == 0x108 || half >> 7 == 0x85) { /* cmp, tst, cmn */
		instruction->flags = SW_SETS_FLAGS;
		if (half >> 11 == 5 && !byte)
			sw_instruction_operand(instruction, SW_OP_TEST_ZERO, high, 0);
	} else {
		instruction->clobbers = 1U << low;
	}
}

static void sw_thumb_decode_high_registers(sw_u32 half, struct sw_instruction *instruction)
{
	unsigned target = (half >> 4 & 8) | (half & 7), source = sw_bits(half, 6, 3);
	enum { ADD, COMPARE, MOVE, EXCHANGE } opcode = sw_bits(half, 9, 8);

	if (opcode == ADD)
		sw_arm_sum(instruction, target, target, source, 0);
	else if (opcode == COMPARE)
		instruction->flags = SW_SETS_FLAGS;
	else if (opcode == EXCHANGE && sw_bit(half, 7))
		sw_instruction_operand(instruction, SW_OP_CALL, source, 0);
	else if (opcode == EXCHANGE || target == SW_ARM_PC)
		sw_arm_jump_through(instruction, source);
	else
		sw_arm_set(instruction, target, source, 0);
}

static void sw_thumb_decode_miscellany(sw_u32 half, sw_addr pc, struct sw_instruction *instruction)
{
	sw_s64 size = 4LL * (half & 0x7f);

	if (half >> 8 == 0xb0)
		sw_arm_set(instruction, SW_ARM_SP, SW_ARM_SP, sw_bit(half, 7) ? -size : size);
	else if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
		sw_thumb_go(instruction, SW_OP_BRANCH, pc, (half >> 3 & 0x40) | (half >> 2 & 0x3e));
	else if (half >> 9 == 0x5a) /* push */
		sw_arm_decode_multiple(0x092d0000 | (half & 0x100) << 6 | (half & 0xff),
				       instruction);
	else if (half >> 9 == 0x5e) /* pop */
		sw_arm_decode_multiple(0x08bd0000 | (half & 0x100) << 7 | (half & 0xff),
				       instruction);
	else if (half >> 8 == 0xbe) /* bkpt */
		instruction->operation = SW_OP_TRAP;
	else if (half >> 8 == 0xbf && (half & 15))
		sw_instruction_operand(instruction, SW_OP_IF_THEN, SW_NO_REGISTER, half & 0xff);
	else if (half >> 8 == 0xb2 || half >> 8 == 0xba) /* extensions, reversals */
		instruction->clobbers = 1U << (half & 7);
}

static void sw_thumb_word(struct sw_instruction *instruction, sw_bool loads, unsigned number,
			  unsigned base, sw_u32 words)
{
	sw_arm_address(instruction, base, 4 * words, sw_compact_offset);
	sw_arm_transfer(instruction, loads, number);
}

static void sw_thumb_decode_narrow(sw_u32 half, sw_addr pc, struct sw_instruction *instruction)
{
	unsigned group = half >> 12, high = sw_bits(half, 10, 8), byte = half & 0xff;
	sw_bool loads = sw_bit(half, 11);

	if (half < 0x4400) {
		sw_thumb_decode_low_arithmetic(half, instruction);
	} else if (half < 0x4800) {
		sw_thumb_decode_high_registers(half, instruction);
	} else if (group == 4 || group == 9) {
		sw_thumb_word(instruction, loads, high, group == 4 ? SW_ARM_PC : SW_ARM_SP, byte);
	} else if (group == 6) {
		sw_thumb_word(instruction, loads, half & 7, sw_bits(half, 5, 3),
			      sw_bits(half, 10, 6));
	} else if (group < 9) {
		instruction->clobbers = loads || half >> 9 == 0x2b ? 1U << (half & 7) : 0;
	} else if (group == 10) {
		sw_arm_set(instruction, high, loads ? SW_ARM_SP : SW_ARM_PC, 4LL * byte);
	} else if (group == 11) {
		sw_thumb_decode_miscellany(half, pc, instruction);
	} else if (group == 12) { /* ldm, stm */
		instruction->clobbers = 1U << high | (loads ? byte : 0);
	} else if (group == 14) {
		sw_thumb_go(instruction, SW_OP_JUMP, pc, sw_sign_extend((half & 0x7ff) << 1, 12));
	} else if (half >= 0xde00) {
		instruction->operation = half >= 0xdf00 ? SW_OP_SYSTEM_CALL : SW_OP_TRAP;
	} else {
		sw_thumb_go(instruction, SW_OP_JUMP, pc, sw_sign_extend(byte << 1, 9));
		instruction->condition = (sw_u8)sw_bits(half, 11, 8);
	}
}

/* Pairs, exclusives and table branches. `rest` is the code that follows. */
static void sw_thumb_decode_dual(sw_u32 word, const sw_u8 *rest, unsigned size, sw_addr pc,
				 struct sw_instruction *instruction)
{
	struct sw_indexing indexing = { sw_bit(word, 24), sw_bit(word, 23), sw_bit(word, 21) };
	unsigned first = sw_bits(word, 15, 12), second = sw_bits(word, 11, 8);

	if (indexing.before || indexing.writes_back) {
		sw_arm_address(instruction, sw_bits(word, 19, 16), 4 * (word & 0xff), indexing);
		sw_arm_transfer(instruction, sw_bit(word, 20), first);
		sw_arm_transfer(instruction, sw_bit(word, 20), second);
	} else if ((word & 0xffffffe0) == 0xe8dff000 && size >= 2) { /* any case will do */
		sw_thumb_go(instruction, SW_OP_JUMP, pc,
			    2LL * (sw_bit(word, 4) ? sw_code_halfword(rest) : rest[0]));
	} else if (sw_bit(word, 20)) {
		sw_arm_clobber(instruction, first);
	} else {
		instruction->clobbers = 1U << (indexing.up ? word & 15 : second);
	}
}

static sw_u32 sw_thumb_immediate(sw_u32 word)
{
	return sw_bits(word, 26, 26) << 11 | sw_bits(word, 14, 12) << 8 | (word & 0xff);
}

static sw_u32 sw_thumb_expand(sw_u32 immediate)
{
	static const sw_u32 patterns[] = { 1, 0x00010001, 0x01000100, 0x01010101 };

	if (immediate >> 10)
		return sw_rotate_right(0x80 | (immediate & 0x7f), immediate >> 7);
	return (immediate & 0xff) * patterns[immediate >> 8];
}

static void sw_thumb_decode_arithmetic(sw_u32 word, sw_bool is_immediate,
				       struct sw_instruction *instruction)
{
	unsigned opcode = sw_bits(word, 24, 21), base = sw_bits(word, 19, 16);
	unsigned target = sw_bits(word, 11, 8);
	sw_s64 value = sw_thumb_expand(sw_thumb_immediate(word));
	sw_bool is_sum = opcode == SW_THUMB_ADD || opcode == SW_THUMB_SUB;
	sw_bool is_move = opcode == SW_THUMB_ORR && base == SW_ARM_PC;

	instruction->flags = sw_bit(word, 20) ? SW_SETS_FLAGS : SW_KEEPS_FLAGS;
	if (target == SW_ARM_PC) /* a comparison */
		return;
	if ((!is_sum && !is_move) || (!is_immediate && (word & 0x70f0)))
		instruction->clobbers = 1U << target;
	else if (is_immediate)
		sw_arm_set(instruction, target, is_move ? SW_NO_REGISTER : base,
			   opcode == SW_THUMB_SUB ? -value : value);
	else if (is_move)
		sw_arm_set(instruction, target, word & 15, 0);
	else
		sw_arm_sum(instruction, target, base, word & 15, opcode == SW_THUMB_SUB);
}

static void sw_thumb_decode_plain_immediate(sw_u32 word, struct sw_instruction *instruction)
{
	enum { ADDW = 0, MOVW = 4, SUBW = 10, MOVT = 12 };
	unsigned opcode = sw_bits(word, 24, 20), base = sw_bits(word, 19, 16);
	unsigned target = sw_bits(word, 11, 8);
	sw_s64 value = sw_thumb_immediate(word);

	if (opcode == ADDW || opcode == SUBW) {
		sw_arm_set(instruction, target, base, opcode == SUBW ? -value : value);
	} else if (opcode == MOVW) {
		sw_arm_set(instruction, target, SW_NO_REGISTER, base << 12 | value);
	} else if (opcode == MOVT) {
		sw_instruction_operand(instruction, SW_OP_INSERT, SW_NO_REGISTER,
				       base << 12 | value);
		sw_instruction_add_register(instruction, target);
		instruction->shift = 16;
	} else {
		instruction->clobbers = 1U << target;
	}
}

static void sw_thumb_decode_control(sw_u32 word, sw_addr pc, struct sw_instruction *instruction)
{
	sw_u32 sign = sw_bit(word, 26), j1 = sw_bit(word, 13), j2 = sw_bit(word, 11);
	sw_u32 low = sw_bits(word, 10, 0) << 1;
	sw_s32 far = sw_sign_extend(sign << 24 | (sw_u32)(j1 == sign) << 23 |
					    (sw_u32)(j2 == sign) << 22 |
					    sw_bits(word, 25, 16) << 12 | low,
				    25);

	if (sw_bit(word, 12)) {
		sw_thumb_go(instruction, sw_bit(word, 14) ? SW_OP_CALL : SW_OP_JUMP, pc, far);
	} else if (sw_bit(word, 14)) { /* blx */
		sw_instruction_operand(instruction, SW_OP_CALL, SW_ARM_PC, far);
	} else if (sw_bits(word, 25, 23) != 7) {
		sw_thumb_go(instruction, SW_OP_JUMP, pc,
			    sw_sign_extend(sign << 20 | j2 << 19 | j1 << 18 |
						   sw_bits(word, 21, 16) << 12 | low,
					   21));
		instruction->condition = (sw_u8)sw_bits(word, 25, 22);
	} else if (sign || sw_bits(word, 22, 21) == 2) { /* udf, or a return from an exception */
		instruction->operation = SW_OP_TRAP;
	} else if (sw_bits(word, 22, 21) == 3) { /* mrs */
		instruction->clobbers = 1U << sw_bits(word, 11, 8);
	}
}

static void sw_thumb_decode_single(sw_u32 word, struct sw_instruction *instruction)
{
	unsigned base = sw_bits(word, 19, 16), number = sw_bits(word, 15, 12);

	if (base == SW_ARM_PC || sw_bit(word, 23))
		sw_arm_address(instruction, base, word & 0xfff,
			       (struct sw_indexing){ .before = 1, .up = sw_bit(word, 23) });
	else if (sw_bit(word, 11))
		sw_arm_address(
			instruction, base, word & 0xff,
			(struct sw_indexing){ sw_bit(word, 10), sw_bit(word, 9), sw_bit(word, 8) });
	else
		instruction->base = SW_UNTRACKED_REGISTER;
	if (sw_bits(word, 22, 21) == 2)
		sw_arm_transfer(instruction, sw_bit(word, 20), number);
	else if (sw_bit(word, 20))
		instruction->clobbers = 1U << number;
}

static void sw_thumb_decode_wide(const sw_u8 *code, unsigned size, sw_addr pc,
				 struct sw_instruction *instruction)
{
	sw_u32 word = sw_code_halfword(code) << 16 | sw_code_halfword(code + 2);

	if ((word & 0xfe400000) == 0xe8000000 && sw_bit(word, 24) != sw_bit(word, 23))
		sw_arm_decode_multiple(word, instruction);
	else if ((word & 0xfe400000) == 0xe8400000)
		sw_thumb_decode_dual(word, code + 4, size - 4, pc, instruction);
	else if (word >> 25 == 0x74 || word >> 16 == 0xffff) /* rfe, srs, data */
		instruction->operation = SW_OP_TRAP;
	else if (word >> 25 == 0x75)
		sw_thumb_decode_arithmetic(word, 0, instruction);
	else if ((word & 0xec000000) == 0xec000000)
		sw_arm_decode_coprocessor(word, instruction);
	else if (word >> 27 == 0x1e && sw_bit(word, 15))
		sw_thumb_decode_control(word, pc, instruction);
	else if (word >> 27 == 0x1e && sw_bit(word, 25))
		sw_thumb_decode_plain_immediate(word, instruction);
	else if (word >> 27 == 0x1e)
		sw_thumb_decode_arithmetic(word, 1, instruction);
	else if ((word & 0xff100000) == 0xf9000000)
		sw_arm_decode_vector_transfer(word, instruction);
	else if (word >> 25 == 0x7c)
		sw_thumb_decode_single(word, instruction);
	else if (word >> 23 == 0x1f7) /* long multiplies, divisions */
		instruction->clobbers = 1U << sw_bits(word, 11, 8) | 1U << sw_bits(word, 15, 12);
	else
		instruction->clobbers = 1U << sw_bits(word, 11, 8);
	if ((word & 0xff90f0f0) == 0xfa10f000) /* shifts by a register */
		instruction->flags = SW_SETS_FLAGS;
}

SW_API void sw_thumb_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			    struct sw_instruction *instruction)
{
	sw_u32 half = size >= 2 ? sw_code_halfword(code) : 0;

	sw_instruction_init(instruction, half >= 0xe800 ? 4 : 2);
	if (!half || size < instruction->length)
		instruction->operation = SW_OP_TRAP;
	else if (instruction->length == 2)
		sw_thumb_decode_narrow(half, pc, instruction);
	else
		sw_thumb_decode_wide(code, size, pc, instruction);
	sw_arm_finish(instruction, (pc + 4) & ~3ULL);
}
