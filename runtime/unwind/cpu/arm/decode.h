/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * ARM and Thumb encode much the same operations in different ways, so each has a decoder. These
 * helpers fill in a struct sw_instruction for both. Internal to the core.
 */
#ifndef SW_UNWIND_CPU_ARM_DECODE_H
#define SW_UNWIND_CPU_ARM_DECODE_H

#include "descriptor.h"

/* The P, U and W bits of a load or store. */
struct sw_indexing {
	sw_bool before, up, writes_back;
};

SW_INLINE sw_u32 sw_rotate_right(sw_u32 value, unsigned bits)
{
	return value >> bits | value << (-bits & 31);
}

SW_INLINE void sw_arm_clobber(struct sw_instruction *instruction, unsigned number)
{
	if (number == SW_ARM_PC)
		sw_instruction_operand(instruction, SW_OP_JUMP, SW_UNTRACKED_REGISTER, 0);
	else
		instruction->clobbers |= 1U << number;
}

SW_INLINE void sw_arm_jump_through(struct sw_instruction *instruction, unsigned number)
{
	sw_instruction_operand(instruction, number == SW_ARM_LR ? SW_OP_RETURN : SW_OP_JUMP, number,
			       0);
}

/* target = base + offset. A base of r15 is left for sw_arm_finish. */
SW_API void sw_arm_set(struct sw_instruction *instruction, unsigned target, unsigned base,
		       sw_s64 offset);
SW_API void sw_arm_sum(struct sw_instruction *instruction, unsigned target, unsigned base,
		       unsigned index, sw_bool subtracts);

/* Sets the address of any load or store with an immediate offset. */
SW_API void sw_arm_address(struct sw_instruction *instruction, unsigned base, sw_u32 offset,
			   struct sw_indexing indexing);
/* Makes it move one more whole register. */
SW_API void sw_arm_transfer(struct sw_instruction *instruction, sw_bool loads, unsigned number);

/* These have the same encoding in both instruction sets. */
SW_API void sw_arm_decode_multiple(sw_u32 word, struct sw_instruction *instruction);
SW_API void sw_arm_decode_coprocessor(sw_u32 word, struct sw_instruction *instruction);
SW_API void sw_arm_decode_vector_transfer(sw_u32 word, struct sw_instruction *instruction);

/* Sorts out the uses of lr and of r15, which reads as `value`. */
SW_API void sw_arm_finish(struct sw_instruction *instruction, sw_addr value);

#endif
