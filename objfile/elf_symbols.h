/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads the symbol tables of an ELF file (.symtab and .dynsym). A symbol comes with its name, its
 * section and its address, and a damaged table reads as empty. Names live as long as the file is
 * open.
 */
#ifndef SW_OBJFILE_ELF_SYMBOLS_H
#define SW_OBJFILE_ELF_SYMBOLS_H

#include "objfile/elf_file.h"

struct sw_elf_symbols {
	const struct sw_elf_file *file;
	Elf_Data *entries;
	Elf_Data *section_numbers;
	Elf_Data *names;
	size_t count;
};

struct sw_elf_symbol {
	GElf_Sym entry;
	const char *name;
	const struct sw_elf_section *section; /* null if undefined or absolute */
	sw_addr address;
};

/* Empty for a null or unreadable section. */
struct sw_elf_symbols sw_elf_symbols(const struct sw_elf_file *file,
				     const struct sw_elf_section *section);

/* st_value, without the Thumb bit of a function. */
sw_addr sw_elf_symbol_value(const struct sw_elf_file *file, const GElf_Sym *entry);

/* False past the end of the table. */
bool sw_elf_symbol(const struct sw_elf_symbols *symbols, size_t index,
		   struct sw_elf_symbol *symbol);

/* The first defined symbol of this name. */
bool sw_elf_find_symbol(const struct sw_elf_symbols *symbols, const char *name,
			struct sw_elf_symbol *symbol);

#endif
