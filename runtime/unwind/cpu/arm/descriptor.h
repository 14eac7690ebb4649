/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The descriptor of 32-bit ARM, with its DWARF register numbers. A program may mix two instruction
 * sets, ARM and Thumb; the low bit of a code address says which is meant.
 */
#ifndef SW_UNWIND_CPU_ARM_DESCRIPTOR_H
#define SW_UNWIND_CPU_ARM_DESCRIPTOR_H

#include "../cpu.h"

#define SW_MACHINE_ARM 40
#define SW_THUMB 1U /* in an address of code */

/* cpsr has no DWARF number. It follows the pc here as it does in pt_regs and sigcontext. */
enum sw_arm_register {
	SW_R4 = 4,
	SW_R7 = 7,
	SW_ARM_R9 = 9,
	SW_ARM_R11 = 11,
	SW_ARM_IP,
	SW_ARM_SP,
	SW_ARM_LR,
	SW_ARM_PC,
	SW_ARM_CPSR
};

SW_API const struct sw_cpu *sw_cpu_arm(void);

/* The rule for r0-r15 and cpsr stored in that order, starting at `offset` from a register. */
SW_API void sw_arm_context_rule(unsigned base, sw_s32 offset, struct sw_rule *rule);

SW_API void sw_arm_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			  struct sw_instruction *instruction);
SW_API void sw_thumb_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			    struct sw_instruction *instruction);

#endif
