/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Decodes aarch64 code. It is thorough about sp and the pc, and only roughly right elsewhere. */
#include "descriptor.h"

#define SW_A64_MOV_X9_X30 0xaa1e03e9

/* In most fields register 31 is not sp, but reads as zero and drops what is written to it. */
static unsigned sw_a64_not_sp(unsigned number)
{
	return number == SW_AARCH64_SP ? SW_NO_REGISTER : number;
}

static void sw_a64_clobber(struct sw_effect *effect, unsigned number)
{
	if (number != SW_AARCH64_SP)
		effect->clobbers |= 1U << number;
}

static void sw_a64_set(struct sw_effect *effect, unsigned target, unsigned base, sw_s64 offset)
{
	sw_effect_operand(effect, SW_EFFECT_SET, base, offset);
	sw_effect_add_register(effect, target);
}

static void sw_a64_decode_immediate(sw_u32 word, struct sw_effect *effect)
{
	enum { SUM = 2, TAGGED_SUM, LOGIC, MOVE };
	enum { MOVZ = 2, MOVK, ANDS = 3 };
	unsigned group = sw_bits(word, 25, 23), opcode = sw_bits(word, 30, 29), target = word & 31;
	unsigned shift = 16 * sw_bits(word, 22, 21);
	sw_s64 value = sw_bits(word, 21, 10) << (sw_bit(word, 22) ? 12 : 0);

	if (group == SUM && !sw_bit(word, 29) && sw_bit(word, 31)) {
		sw_a64_set(effect, target, sw_bits(word, 9, 5), sw_bit(word, 30) ? -value : value);
	} else if (group == MOVE && opcode == MOVZ) {
		sw_a64_set(effect, sw_a64_not_sp(target), SW_NO_REGISTER,
			   (sw_s64)((sw_u64)sw_bits(word, 20, 5) << shift));
	} else if (group == MOVE && opcode == MOVK) {
		sw_effect_operand(effect, SW_EFFECT_INSERT, SW_NO_REGISTER, sw_bits(word, 20, 5));
		sw_effect_add_register(effect, sw_a64_not_sp(target));
		effect->shift = (sw_u8)shift;
	} else if (group == TAGGED_SUM || (group == LOGIC && opcode != ANDS)) {
		effect->clobbers = 1U << target;
	} else {
		sw_a64_clobber(effect, target);
	}
}

static void sw_a64_decode_register(sw_u32 word, struct sw_effect *effect)
{
	unsigned target = word & 31, second = sw_a64_not_sp(sw_bits(word, 20, 16));

	if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
		sw_a64_set(effect, sw_a64_not_sp(target), second, 0);
	} else if ((word & 0xbfe07c00) == 0x8b206000) { /* add or sub, in the form that takes sp */
		sw_a64_set(effect, target, sw_bits(word, 9, 5), 0);
		effect->index = (sw_u8)second;
		effect->subtracts = sw_bit(word, 30);
	} else if ((word & 0x3fe00000) == 0x0b200000) { /* the same, with an extension */
		effect->clobbers = 1U << target;
	} else if ((word & 0x1fe00000) != 0x1a400000 && word >> 16 != 0xdac1) {
		/* ccmp has no target, and pacia and its like change only a signature. */
		sw_a64_clobber(effect, target);
	}
}

static void sw_a64_decode_indirect(sw_u32 word, struct sw_effect *effect)
{
	enum { BR, BLR, RET };
	unsigned opcode = sw_bits(word, 23, 21), base = sw_bits(word, 9, 5);

	if (opcode == BLR)
		sw_effect_operand(effect, SW_EFFECT_CALL, base, 0);
	else if (opcode == RET && (base == SW_X30 || sw_bit(word, 11)))
		effect->kind = SW_EFFECT_RETURN;
	else if (opcode == BR && base == SW_X17)
		sw_effect_operand(effect, SW_EFFECT_STUB, base, 0);
	else if (opcode <= RET)
		sw_effect_operand(effect, SW_EFFECT_JUMP, base, 0);
	else
		effect->kind = SW_EFFECT_TRAP;
}

static void sw_a64_go(struct sw_effect *effect, enum sw_effect_kind kind, sw_addr pc,
		      sw_u32 instructions, unsigned bits)
{
	sw_effect_operand(effect, kind, SW_NO_REGISTER,
			  (sw_s64)(pc + (sw_addr)(4LL * sw_sign_extend(instructions, bits))));
}

static void sw_a64_decode_control(sw_u32 word, sw_addr pc, struct sw_effect *effect)
{
	if ((word & 0x7c000000) == 0x14000000)
		sw_a64_go(effect, sw_bit(word, 31) ? SW_EFFECT_CALL : SW_EFFECT_JUMP, pc,
			  sw_bits(word, 25, 0), 26);
	else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000)
		sw_a64_go(effect, SW_EFFECT_BRANCH, pc, sw_bits(word, 23, 5), 19);
	else if ((word & 0x7e000000) == 0x36000000)
		sw_a64_go(effect, SW_EFFECT_BRANCH, pc, sw_bits(word, 18, 5), 14);
	else if (word >> 25 == 0x6b)
		sw_a64_decode_indirect(word, effect);
	else if (word >> 21 == 0x6a0)
		effect->kind = SW_EFFECT_SYSTEM_CALL;
	else if (word >> 24 != 0xd5)
		effect->kind = SW_EFFECT_TRAP;
	else if (sw_bit(word, 21)) /* mrs */
		sw_a64_clobber(effect, word & 31);
}

/* Adds a register to a load or store. Only whole general registers are followed. */
static void sw_a64_transfer(struct sw_effect *effect, sw_bool loads, sw_bool is_whole,
			    unsigned number)
{
	if (is_whole) {
		effect->kind = loads ? SW_EFFECT_LOAD : SW_EFFECT_STORE;
		sw_effect_add_register(effect, sw_a64_not_sp(number));
	} else if (loads) {
		sw_a64_clobber(effect, number);
	}
}

/* Pairs and single registers encode their indexing alike. */
static void sw_a64_address(struct sw_effect *effect, sw_u32 word, sw_s32 offset, unsigned indexing)
{
	enum { AFTER = 1, BEFORE = 3 };

	sw_effect_operand(effect, SW_EFFECT_OTHER, sw_bits(word, 9, 5),
			  indexing == AFTER ? 0 : offset);
	if (indexing == AFTER || indexing == BEFORE)
		effect->writeback = offset;
}

static void sw_a64_decode_pair(sw_u32 word, struct sw_effect *effect)
{
	sw_bool is_vector = sw_bit(word, 26), loads = sw_bit(word, 22);
	unsigned size = word >> 30, scale = is_vector ? 4U << size : 4U << size / 2;

	sw_a64_address(effect, word, sw_sign_extend(sw_bits(word, 21, 15), 7) * (sw_s32)scale,
		       sw_bits(word, 24, 23));
	if (is_vector)
		return;
	sw_a64_transfer(effect, loads, size == 2, word & 31);
	sw_a64_transfer(effect, loads, size == 2, sw_bits(word, 14, 10));
}

static void sw_a64_decode_single(sw_u32 word, struct sw_effect *effect)
{
	unsigned size = word >> 30, opcode = sw_bits(word, 23, 22);
	sw_bool is_atomic = (word & 0x01200c00) == 0x00200000;

	if (sw_bit(word, 24))
		sw_a64_address(effect, word, (sw_s32)(sw_bits(word, 21, 10) << size), 0);
	else if (!sw_bit(word, 21))
		sw_a64_address(effect, word, sw_sign_extend(sw_bits(word, 20, 12), 9),
			       sw_bits(word, 11, 10));
	else
		effect->base = SW_UNTRACKED_REGISTER;
	if (!sw_bit(word, 26) && (is_atomic || size != 3 || opcode != 2)) /* no prefetch */
		sw_a64_transfer(effect, opcode || is_atomic, size == 3, word & 31);
}

static void sw_a64_decode_memory(sw_u32 word, struct sw_effect *effect)
{
	if ((word & 0x38000000) == 0x28000000)
		sw_a64_decode_pair(word, effect);
	else if ((word & 0x38000000) == 0x38000000)
		sw_a64_decode_single(word, effect);
	else if ((word & 0xbe800000) == 0x0c800000 || /* vectors, with writeback */
		 (word & 0xff200400) == 0xd9200400)   /* tags, with writeback */
		effect->clobbers = 1U << sw_bits(word, 9, 5);
	else if (!sw_bit(word, 26) && (sw_bit(word, 22) || sw_bits(word, 28, 24) == 0x18))
		sw_a64_clobber(effect, word & 31);
}

SW_API void sw_aarch64_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			      struct sw_effect *effect)
{
	sw_u32 word = size >= 4 ? sw_code_word(code) : 0;
	unsigned group = sw_bits(word, 28, 25);

	sw_effect_init(effect, 4);
	if (!word || (pc & 3) || group == 1 || group == 3 || (!group && !sw_bit(word, 31)))
		effect->kind = SW_EFFECT_TRAP;
	else if (word == SW_A64_MOV_X9_X30 && size >= 8 && code[7] >> 2 == 0x25)
		sw_effect_profiler_call(effect, 8);
	else if (group >> 1 == 4)
		sw_a64_decode_immediate(word, effect);
	else if (group >> 1 == 5)
		sw_a64_decode_control(word, pc, effect);
	else if ((group & 5) == 4)
		sw_a64_decode_memory(word, effect);
	else if ((group & 7) == 5)
		sw_a64_decode_register(word, effect);
	/* addvl and addpl; any other vector instruction is taken to spare the saved registers. */
	else if ((word & 0xffa0f800) == 0x04205000 || (word & 31) < SW_X19)
		effect->clobbers = 1U << (word & 31);
	if (effect->base == SW_AARCH64_SP && sw_effect_lists(effect, SW_X30)) {
		effect->saves_link = effect->kind == SW_EFFECT_STORE;
		/* Compilers also spill x30, but reload it neither with x29 nor by a pop. */
		effect->restores_link = effect->kind == SW_EFFECT_LOAD &&
					(effect->writeback || sw_effect_lists(effect, SW_X29));
	}
}
