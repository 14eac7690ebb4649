/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "machines.h"
#include "aarch64/descriptor.h"
#include "arm/descriptor.h"
#include "x86/descriptor.h"

SW_API const struct sw_cpu *sw_cpu_for_machine(unsigned elf_machine)
{
	switch (elf_machine) {
	case SW_MACHINE_X86_64:
		return sw_cpu_x86_64();
	case SW_MACHINE_I386:
		return sw_cpu_i386();
	case SW_MACHINE_AARCH64:
		return sw_cpu_aarch64();
	case SW_MACHINE_ARM:
		return sw_cpu_arm();
	default:
		return SW_NULL;
	}
}
