/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The list of CPUs that the core knows, by the machine number of their ELF files. */
#ifndef SW_CPU_MACHINES_H
#define SW_CPU_MACHINES_H

#include "cpu.h"

/* Null for a CPU that has no descriptor. */
SW_API const struct sw_cpu *sw_cpu_for_machine(unsigned elf_machine);

#endif
