/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* libdw reads DWARF only from ELF files. This wraps sections that are in memory in one. */
#ifndef SW_OBJFILE_MEMORY_ELF_H
#define SW_OBJFILE_MEMORY_ELF_H

#include <gelf.h>

struct sw_named_section {
	const char *name;
	void *bytes;
	size_t size; /* an empty section is left out */
};

/* An anonymous file for the same CPU as `model`, or -1. */
int sw_memory_elf(Elf *model, const struct sw_named_section *sections, size_t count);

#endif
