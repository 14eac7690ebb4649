/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The descriptor of aarch64, with the DWARF numbers of the registers that the core names. A call
 * leaves its return address in x30, and the function may sign it before saving it.
 */
#ifndef SW_UNWIND_CPU_AARCH64_DESCRIPTOR_H
#define SW_UNWIND_CPU_AARCH64_DESCRIPTOR_H

#include "../cpu.h"

#define SW_MACHINE_AARCH64 183

enum sw_aarch64_register { SW_X17 = 17, SW_X19 = 19, SW_X29 = 29, SW_X30, SW_AARCH64_SP };

SW_API const struct sw_cpu *sw_cpu_aarch64(void);

SW_API void sw_aarch64_decode(const sw_u8 *code, unsigned size, sw_addr pc,
			      struct sw_instruction *instruction);

#endif
