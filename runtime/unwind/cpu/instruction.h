/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the fallback needs to know of an instruction: where it goes, and how it moves the stack. */
#ifndef SW_UNWIND_CPU_INSTRUCTION_H
#define SW_UNWIND_CPU_INSTRUCTION_H

#include "../base.h"

#define SW_NO_REGISTER 0xff
#define SW_UNTRACKED_REGISTER 0xfe /* one with no DWARF number here, such as a segment's base */

enum sw_operation {
	SW_OP_OTHER,
	SW_OP_MOVE,	/* target = operand */
	SW_OP_ALIGN,	/* sp &= offset */
	SW_OP_ALLOCATE, /* sp falls by an amount that is not in the code */
	SW_OP_PUSH,	/* of target */
	SW_OP_POP,	/* to target */
	SW_OP_LEAVE,	/* sp = fp, then pop fp */
	SW_OP_CALL,	/* to the operand, pushing the return address */
	SW_OP_JUMP,	/* to the operand */
	SW_OP_BRANCH,	/* to the operand, or on */
	SW_OP_RETURN,	/* and drop `offset` bytes more */
	SW_OP_TRAP	/* execution does not go on, or this is no instruction */
};

/* The operand is base + index * scale + offset, or if `loads` the word at that address. */
struct sw_instruction {
	sw_addr offset; /* includes the pc, if it is relative to that */
	sw_u8 length;
	sw_u8 operation;
	sw_u8 target;
	sw_u8 base;
	sw_u8 index;
	sw_u8 scale;
	sw_bool loads;
};

#endif
