/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The relocations that are applied as a program or library is loaded. They tell which words of its
 * data are pointers into itself, and where those lead, which the file's own bytes may not.
 */
#ifndef SW_OBJFILE_LOAD_RELOCATIONS_H
#define SW_OBJFILE_LOAD_RELOCATIONS_H

#include "util/memory.h"

#include <gelf.h>
#include <stdbool.h>

struct sw_load_relocation {
	uint64_t address;
	uint64_t addend;
	bool has_addend;  /* otherwise it is the word at the address */
	bool is_relative; /* the word becomes the addend plus the load bias */
};

typedef SW_VECTOR(struct sw_load_relocation) sw_load_relocations;

/* Those that apply within a range of addresses. The caller frees them. */
sw_load_relocations sw_read_load_relocations(Elf *elf, uint64_t start, uint64_t size);

/* Null if there is none. */
const struct sw_load_relocation *sw_load_relocation_at(const sw_load_relocations *relocations,
						       uint64_t address);

#endif
