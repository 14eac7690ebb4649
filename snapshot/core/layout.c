/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/core/layout.h"

#include "runtime/unwind/cpu/x86/descriptor.h"

#include <elf.h>

/* clang-format off */
static const struct sw_core_layout layouts[] = {
	{
		EM_X86_64, ELFCLASS64,
		.status = { .size = 336, .signal = 12, .tid = 32, .registers = 112 },
		.process = { .size = 136, .pid = 24, .name = 40 },
		.pc_slot = 16,
		.thread_pointer_slot = 21,
		.slots = { [SW_R15] = 0, [SW_R14] = 1, [SW_R13] = 2, [SW_R12] = 3, [SW_RBP] = 4,
			   [SW_RBX] = 5, [SW_R11] = 6, [SW_R10] = 7, [SW_R9] = 8, [SW_R8] = 9,
			   [SW_RAX] = 10, [SW_RCX] = 11, [SW_RDX] = 12, [SW_RSI] = 13,
			   [SW_RDI] = 14, [SW_RIP] = 16, [SW_RSP] = 19 },
	},
	{
		EM_386, ELFCLASS32,
		.status = { .size = 144, .signal = 12, .tid = 24, .registers = 72 },
		.process = { .size = 124, .pid = 12, .name = 28 },
		.pc_slot = 12,
		.slots = { [SW_EBX] = 0, [SW_ECX] = 1, [SW_EDX] = 2, [SW_ESI] = 3, [SW_EDI] = 4,
			   [SW_EBP] = 5, [SW_EAX] = 6, [SW_EIP] = 12, [SW_ESP] = 15 },
	},
	{
		EM_AARCH64, ELFCLASS64,
		.status = { .size = 392, .signal = 12, .tid = 32, .registers = 112 },
		.process = { .size = 136, .pid = 24, .name = 40 },
		.pc_slot = 32,
		.slots = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
			   21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
	},
	{
		EM_ARM, ELFCLASS32,
		.status = { .size = 148, .signal = 12, .tid = 24, .registers = 72 },
		.process = { .size = 124, .pid = 12, .name = 28 },
		.pc_slot = 15,
		.slots = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 },
	},
};
/* clang-format on */

const struct sw_core_layout *sw_core_layout_for(unsigned elf_machine, unsigned elf_class)
{
	for (sw_size i = 0; i < SW_COUNT(layouts); i++)
		if (layouts[i].elf_machine == elf_machine && layouts[i].elf_class == elf_class)
			return &layouts[i];
	return SW_NULL;
}
