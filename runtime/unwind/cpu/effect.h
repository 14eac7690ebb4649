/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What an instruction of a CPU with a link register does to the registers and the stack. */
#ifndef SW_UNWIND_CPU_EFFECT_H
#define SW_UNWIND_CPU_EFFECT_H

#include "instruction.h"

#define SW_PC_REGISTER 0xfd
#define SW_MAX_TRANSFERS 16
#define SW_ALWAYS 14 /* among ARM's condition codes */

/* The operand is base + offset, plus or minus index. Addresses of code carry their mode. */
enum sw_effect_kind {
	SW_EFFECT_OTHER,
	SW_EFFECT_SET,	     /* registers[0] = operand */
	SW_EFFECT_INSERT,    /* offset replaces the 16 bits of registers[0] that start at `shift` */
	SW_EFFECT_LOAD,	     /* of the registers, from consecutive words at the operand */
	SW_EFFECT_STORE,     /* likewise */
	SW_EFFECT_TEST_ZERO, /* sets the flags by comparing base with 0 */
	SW_EFFECT_IF_THEN,   /* offset is Thumb's new IT state */
	SW_EFFECT_SYSTEM_CALL,
	/* The rest may not go on to the next instruction. */
	SW_EFFECT_CALL,	  /* to the operand */
	SW_EFFECT_JUMP,	  /* to the operand; with a base it is a switch or a tail call */
	SW_EFFECT_BRANCH, /* to offset, or on */
	SW_EFFECT_STUB,	  /* a tail call through base, which the ABI reserves for that */
	SW_EFFECT_RETURN, /* through the link register */
	SW_EFFECT_TRAP	  /* also what is cut short, or no instruction */
};

enum sw_flag_effect { SW_KEEPS_FLAGS, SW_SETS_FLAGS, SW_SETS_FLAGS_OUTSIDE_IT };

struct sw_effect {
	sw_addr offset;	  /* includes the pc, if it is relative to that */
	sw_s32 writeback; /* is added to base afterwards */
	sw_u32 clobbers;  /* a bit for each register that gets some other value */
	sw_u8 length;
	sw_u8 kind;
	sw_u8 condition;
	sw_u8 flags;
	sw_u8 base;
	sw_u8 index;
	sw_u8 shift;
	sw_bool subtracts;
	/* The link register is in a store or load of the kind that prologues or epilogues have. */
	sw_bool saves_link, restores_link;
	sw_bool calls_profiler; /* a pair of instructions that, if this is so, leaves all as it was
				 */
	sw_u8 count;
	sw_u8 registers[SW_MAX_TRANSFERS]; /* any may be SW_NO_REGISTER or SW_PC_REGISTER */
};

SW_INLINE void sw_effect_init(struct sw_effect *effect, unsigned length)
{
	*effect = (struct sw_effect){ .length = (sw_u8)length,
				      .condition = SW_ALWAYS,
				      .base = SW_NO_REGISTER,
				      .index = SW_NO_REGISTER };
}

SW_INLINE void sw_effect_operand(struct sw_effect *effect, enum sw_effect_kind kind, unsigned base,
				 sw_s64 offset)
{
	effect->kind = (sw_u8)kind;
	effect->base = (sw_u8)base;
	effect->offset = (sw_addr)offset;
}

/* mcount and ftrace return with the link register and sp as they were before the pair. */
SW_INLINE void sw_effect_profiler_call(struct sw_effect *effect, unsigned length)
{
	effect->length = (sw_u8)length;
	effect->calls_profiler = 1;
}

SW_INLINE void sw_effect_add_register(struct sw_effect *effect, unsigned number)
{
	effect->registers[effect->count++] = (sw_u8)number;
}

SW_INLINE sw_bool sw_effect_lists(const struct sw_effect *effect, unsigned number)
{
	for (unsigned i = 0; i < effect->count; i++)
		if (effect->registers[i] == number)
			return 1;
	return 0;
}

SW_INLINE sw_bool sw_effect_may_jump(const struct sw_effect *effect)
{
	return effect->kind >= SW_EFFECT_CALL ||
	       (effect->kind == SW_EFFECT_LOAD && sw_effect_lists(effect, SW_PC_REGISTER));
}

/* Bits `high` down to `low` of an instruction. */
SW_INLINE sw_u32 sw_bits(sw_u32 word, unsigned high, unsigned low)
{
	return word >> low & ((2U << (high - low)) - 1);
}

SW_INLINE sw_bool sw_bit(sw_u32 word, unsigned number)
{
	return word >> number & 1;
}

SW_INLINE sw_s32 sw_sign_extend(sw_u32 value, unsigned bits)
{
	return (sw_s32)((value ^ 1U << (bits - 1)) - (1U << (bits - 1)));
}

SW_INLINE sw_u32 sw_code_halfword(const sw_u8 *code)
{
	return code[0] | (sw_u32)code[1] << 8;
}

SW_INLINE sw_u32 sw_code_word(const sw_u8 *code)
{
	return sw_code_halfword(code) | sw_code_halfword(code + 2) << 16;
}

#endif
