/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A decoded instruction of any CPU, reduced to what the emulator needs: where it goes, and what it
 * does to whole registers and to the stack. A push is a store that lowers its base, and a pop a
 * load that raises it.
 */
#ifndef SW_UNWIND_CPU_INSTRUCTION_H
#define SW_UNWIND_CPU_INSTRUCTION_H

#include "../base.h"

#define SW_NO_REGISTER 0xff
#define SW_UNTRACKED_REGISTER 0xfe /* one with no DWARF number here, such as a segment's base */
#define SW_PC_REGISTER 0xfd
#define SW_MAX_TRANSFERS 16
#define SW_ALWAYS 14 /* among ARM's condition codes */

/* The operand is base + index * scale + offset. Addresses of code keep their Thumb bit. */
enum sw_operation {
	SW_OP_OTHER,
	SW_OP_SET,	 /* registers[0] = operand */
	SW_OP_INSERT,	 /* offset replaces the 16 bits of registers[0] that start at `shift` */
	SW_OP_LOAD,	 /* of the registers, from consecutive words at the operand */
	SW_OP_STORE,	 /* likewise */
	SW_OP_ALIGN,	 /* sp &= offset */
	SW_OP_ALLOCATE,	 /* sp falls by an amount that is not in the code */
	SW_OP_LEAVE,	 /* sp = fp, then pop fp */
	SW_OP_TEST_ZERO, /* sets the flags by comparing base with 0 */
	SW_OP_IF_THEN,	 /* offset is Thumb's new IT state */
	SW_OP_SYSTEM_CALL,
	/* The rest may not go on to the next instruction. */
	SW_OP_CALL,   /* to the operand */
	SW_OP_JUMP,   /* to the operand; with a base it is a switch or a tail call */
	SW_OP_BRANCH, /* to offset, or on */
	SW_OP_STUB,   /* a tail call through base, which the ABI reserves for that */
	SW_OP_RETURN, /* through the link register; or by a pop, which drops `offset` bytes more */
	SW_OP_TRAP    /* also what is cut short, or no instruction */
};

enum sw_flag_effect { SW_KEEPS_FLAGS, SW_SETS_FLAGS, SW_SETS_FLAGS_OUTSIDE_IT };

struct sw_instruction {
	sw_addr offset;	  /* includes the pc, if it is relative to that */
	sw_s32 writeback; /* is added to base afterwards */
	sw_u32 clobbers;  /* a bit for each register that gets some other value */
	sw_u8 length;
	sw_u8 operation;
	sw_u8 condition;
	sw_u8 flags;
	sw_u8 base;
	sw_u8 index;
	sw_s8 scale;
	sw_u8 shift;
	sw_bool is_indirect; /* a call or jump goes to the address that is stored at the operand */
	/* The link register is in a store or load of the kind that prologues or epilogues have. */
	sw_bool saves_link, restores_link;
	sw_bool calls_profiler; /* two instructions that call mcount, and count as one */
	sw_u8 count;
	sw_u8 registers[SW_MAX_TRANSFERS]; /* any may be SW_NO_REGISTER or SW_PC_REGISTER */
};

SW_INLINE void sw_instruction_init(struct sw_instruction *instruction, unsigned length)
{
	*instruction = (struct sw_instruction){ .length = (sw_u8)length,
						.condition = SW_ALWAYS,
						.base = SW_NO_REGISTER,
						.index = SW_NO_REGISTER,
						.scale = 1 };
}

SW_INLINE void sw_instruction_operand(struct sw_instruction *instruction, enum sw_operation kind,
				      unsigned base, sw_s64 offset)
{
	instruction->operation = (sw_u8)kind;
	instruction->base = (sw_u8)base;
	instruction->offset = (sw_addr)offset;
}

/* mcount and ftrace return with the link register and sp as they were before the pair. */
SW_INLINE void sw_instruction_profiler_call(struct sw_instruction *instruction, unsigned length)
{
	instruction->length = (sw_u8)length;
	instruction->calls_profiler = 1;
}

SW_INLINE void sw_instruction_add_register(struct sw_instruction *instruction, unsigned number)
{
	instruction->registers[instruction->count++] = (sw_u8)number;
}

SW_INLINE sw_bool sw_instruction_lists(const struct sw_instruction *instruction, unsigned number)
{
	for (unsigned i = 0; i < instruction->count; i++)
		if (instruction->registers[i] == number)
			return 1;
	return 0;
}

SW_INLINE sw_bool sw_instruction_may_jump(const struct sw_instruction *instruction)
{
	return instruction->operation >= SW_OP_CALL ||
	       (instruction->operation == SW_OP_LOAD &&
		sw_instruction_lists(instruction, SW_PC_REGISTER));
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
