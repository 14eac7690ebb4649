/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The registers of one frame, by their DWARF numbers. Beyond the innermost frame most of them are
 * lost, so each value has a bit that says whether it is known.
 */
#ifndef SW_UNWIND_REGISTERS_H
#define SW_UNWIND_REGISTERS_H

#include "cpu/cpu.h"

struct sw_registers {
	sw_addr pc;
	sw_u32 known; /* a bit for each value */
	sw_addr values[SW_MAX_REGISTERS];
};

SW_INLINE sw_bool sw_register_known(const struct sw_registers *registers, unsigned number)
{
	return registers->known >> number & 1;
}

SW_INLINE void sw_register_set(struct sw_registers *registers, unsigned number, sw_addr value)
{
	registers->values[number] = value;
	registers->known |= 1U << number;
}

/* An unknown frame pointer is 0. */
SW_INLINE sw_addr sw_frame_pointer(const struct sw_cpu *cpu, const struct sw_registers *registers)
{
	return sw_register_known(registers, cpu->fp) ? registers->values[cpu->fp] : 0;
}

/* Copies the Thumb bit of an interrupted frame from its status register into its pc. */
SW_INLINE void sw_take_mode(const struct sw_cpu *cpu, struct sw_registers *registers)
{
	if (sw_mode_mask(cpu) && sw_register_known(registers, cpu->status_register))
		registers->pc = sw_pc_address(cpu, registers->pc) |
				(registers->values[cpu->status_register] & cpu->status_mode_flag
					 ? cpu->mode_mask
					 : 0U);
}

#endif
