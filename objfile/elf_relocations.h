/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads relocations, and applies those of a kernel module. A module is a relocatable file, so the
 * addresses in its unwind and line data are blank until that is done. libdwfl cannot do it for us:
 * it applies no pc-relative relocation, and ORC and .eh_frame need those.
 */
#ifndef SW_OBJFILE_ELF_RELOCATIONS_H
#define SW_OBJFILE_ELF_RELOCATIONS_H

#include "objfile/elf_file.h"

/* Reads from an SHT_REL or SHT_RELA section. The first kind gives an addend of 0. */
bool sw_elf_relocation(const struct sw_elf_section *section, size_t index, GElf_Rela *relocation);

/* Relocates a copy of the section's bytes. Returns null, or what is wrong. */
const char *sw_elf_relocate(const struct sw_elf_file *file, const struct sw_elf_section *section,
			    sw_u8 *bytes, size_t size);

#endif
