/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The notes of a core file hold the kernel's own structs, whose layout differs by CPU. A table of
 * offsets lets any host read any CPU's core. To support another CPU, add one entry to layout.c.
 */
#ifndef SW_SNAPSHOT_CORE_LAYOUT_H
#define SW_SNAPSHOT_CORE_LAYOUT_H

#include "runtime/unwind/cpu/cpu.h"

/* Offsets are in bytes; slots count words from the first register. */
struct sw_core_layout {
	sw_u16 elf_machine;
	sw_u8 elf_class;
	struct {
		sw_u16 size, signal, tid, registers;
	} status; /* NT_PRSTATUS */
	struct {
		sw_u16 size, pid, name;
	} process;			    /* NT_PRPSINFO */
	sw_u8 pc_slot, thread_pointer_slot; /* the second is 0 if another note has it */
	sw_u8 slots[SW_MAX_REGISTERS];	    /* by DWARF number, for the CPU's register_count */
};

/* Null if there is no entry. */
const struct sw_core_layout *sw_core_layout_for(unsigned elf_machine, unsigned elf_class);

#endif
