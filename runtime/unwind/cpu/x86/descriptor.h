/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The descriptors of x86_64 and i386, with their DWARF register numbers, which differ. On both, a
 * call pushes its return address, and one decoder serves the two.
 */
#ifndef SW_UNWIND_CPU_X86_DESCRIPTOR_H
#define SW_UNWIND_CPU_X86_DESCRIPTOR_H

#include "../cpu.h"

#define SW_MACHINE_I386 3
#define SW_MACHINE_X86_64 62

enum sw_x86_64_register {
	SW_RAX,
	SW_RDX,
	SW_RCX,
	SW_RBX,
	SW_RSI,
	SW_RDI,
	SW_RBP,
	SW_RSP,
	SW_R8,
	SW_R9,
	SW_R10,
	SW_R11,
	SW_R12,
	SW_R13,
	SW_R14,
	SW_R15,
	SW_RIP
};

enum sw_i386_register { SW_EAX, SW_ECX, SW_EDX, SW_EBX, SW_ESP, SW_EBP, SW_ESI, SW_EDI, SW_EIP };

SW_API const struct sw_cpu *sw_cpu_x86_64(void);
SW_API const struct sw_cpu *sw_cpu_i386(void);

/* An instruction that these cannot decode gets a length of 0. */
SW_API void sw_x86_64_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			     struct sw_instruction *instruction);
SW_API void sw_i386_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			   struct sw_instruction *instruction);

#endif
