/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/elf_symbols.h"

#include <limits.h>
#include <string.h>

static Elf_Data *data_of(const struct sw_elf_file *file, size_t index, unsigned type)
{
	if (index >= file->section_count || file->sections[index].header.sh_type != type)
		return NULL;
	return elf_getdata(file->sections[index].handle, NULL);
}

struct sw_elf_symbols sw_elf_symbols(const struct sw_elf_file *file,
				     const struct sw_elf_section *section)
{
	struct sw_elf_symbols symbols = { .file = file };
	const struct sw_elf_section *numbers = sw_elf_section_of_type(file, SHT_SYMTAB_SHNDX);

	if (!section)
		return symbols;
	symbols.entries = elf_getdata(section->handle, NULL);
	symbols.names = data_of(file, section->header.sh_link, SHT_STRTAB);
	if (numbers && numbers->header.sh_link == (size_t)(section - file->sections))
		symbols.section_numbers = elf_getdata(numbers->handle, NULL);
	/* With a NUL at the end, every offset starts a string. */
	if (symbols.entries && symbols.entries->d_type == ELF_T_SYM && symbols.names &&
	    symbols.names->d_size && !((char *)symbols.names->d_buf)[symbols.names->d_size - 1])
		symbols.count =
			symbols.entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return symbols;
}

sw_addr sw_elf_symbol_value(const struct sw_elf_file *file, const GElf_Sym *entry)
{
	unsigned type = GELF_ST_TYPE(entry->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC ? sw_pc_address(file->cpu, entry->st_value)
							 : entry->st_value;
}

bool sw_elf_symbol(const struct sw_elf_symbols *symbols, size_t index, struct sw_elf_symbol *symbol)
{
	const struct sw_elf_file *file = symbols->file;
	const GElf_Sym *entry = &symbol->entry;
	Elf32_Word number = 0;

	if (index >= symbols->count || index > INT_MAX ||
	    !gelf_getsymshndx(symbols->entries, symbols->section_numbers, (int)index,
			      &symbol->entry, &number))
		return false;
	if (entry->st_shndx != SHN_XINDEX)
		number = entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0;
	symbol->section = number && number < file->section_count ? &file->sections[number] : NULL;
	symbol->name = entry->st_name < symbols->names->d_size
			       ? (const char *)symbols->names->d_buf + entry->st_name
			       : "";
	symbol->address = sw_elf_symbol_value(file, entry);
	if (file->header.e_type == ET_REL && symbol->section)
		symbol->address += symbol->section->address;
	return true;
}

bool sw_elf_find_symbol(const struct sw_elf_symbols *symbols, const char *name,
			struct sw_elf_symbol *symbol)
{
	for (size_t i = 0; sw_elf_symbol(symbols, i, symbol); i++)
		if (symbol->section && !strcmp(symbol->name, name))
			return true;
	return false;
}
