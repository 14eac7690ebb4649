/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the symbols and relocations of an ELF file, and applies those of a kernel module. */
#include "formats/cursor.h"
#include "objfile/elf_file.h"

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

bool sw_elf_relocation(const struct sw_elf_section *section, size_t index, GElf_Rela *relocation)
{
	unsigned type = section->header.sh_type;
	Elf_Data *data =
		type == SHT_RELA || type == SHT_REL ? elf_getdata(section->handle, NULL) : NULL;
	GElf_Rel plain;

	if (!data || index > INT_MAX)
		return false;
	if (type == SHT_RELA)
		return gelf_getrela(data, (int)index, relocation);
	if (!gelf_getrel(data, (int)index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

/* The types that unwind and line data use. */
static const struct relocation_form {
	unsigned machine, type, size;
	bool is_relative;
} forms[] = {
	{ EM_X86_64, R_X86_64_64, 8, false },
	{ EM_X86_64, R_X86_64_PC32, 4, true },
	{ EM_X86_64, R_X86_64_32, 4, false },
	{ EM_X86_64, R_X86_64_32S, 4, false },
	{ EM_X86_64, R_X86_64_PC64, 8, true },
	{ EM_X86_64, R_X86_64_PLT32, 4, true },
	{ EM_386, R_386_32, 4, false },
	{ EM_386, R_386_PC32, 4, true },
	{ EM_AARCH64, R_AARCH64_ABS64, 8, false },
	{ EM_AARCH64, R_AARCH64_ABS32, 4, false },
	{ EM_AARCH64, R_AARCH64_PREL64, 8, true },
	{ EM_AARCH64, R_AARCH64_PREL32, 4, true },
	{ EM_ARM, R_ARM_ABS32, 4, false },
	{ EM_ARM, R_ARM_REL32, 4, true },
	{ EM_ARM, R_ARM_PREL31, 4, true },
	{ EM_ARM, R_ARM_TARGET2, 4, true },
};

static const char *apply(const struct sw_elf_symbols *symbols, const GElf_Rela *relocation,
			 bool has_addend, struct sw_contents *contents)
{
	const struct relocation_form *form = forms;
	struct sw_cursor field =
		sw_cursor_at(contents->bytes, contents->size, relocation->r_offset);
	struct sw_elf_symbol symbol;
	sw_u64 value;

	if (!GELF_R_TYPE(relocation->r_info))
		return NULL;
	while (form->machine != symbols->file->header.e_machine ||
	       form->type != GELF_R_TYPE(relocation->r_info))
		if (++form == forms + SW_COUNT(forms))
			return "it has a relocation of an unknown type";
	value = sw_cursor_unsigned(&field, form->size);
	if (field.failed ||
	    !sw_elf_symbol(symbols, (size_t)GELF_R_SYM(relocation->r_info), &symbol))
		return "it has a damaged relocation";
	value = symbol.address + (has_addend ? (sw_u64)relocation->r_addend : value);
	if (form->is_relative)
		value -= contents->address + relocation->r_offset;
	if (form->machine == EM_ARM && form->type == R_ARM_PREL31)
		value &= INT32_MAX;
	memcpy(contents->bytes + relocation->r_offset, &value, form->size);
	return NULL;
}

const char *sw_elf_relocate(const struct sw_elf_file *file, const struct sw_elf_section *section,
			    struct sw_contents *contents)
{
	struct sw_elf_symbols symbols =
		sw_elf_symbols(file, sw_elf_section_of_type(file, SHT_SYMTAB));
	const char *fault = NULL;

	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *list = &file->sections[i];
		GElf_Rela relocation;

		if (list->header.sh_info != (size_t)(section - file->sections))
			continue;
		for (size_t j = 0; !fault && sw_elf_relocation(list, j, &relocation); j++)
			fault = apply(&symbols, &relocation, list->header.sh_type == SHT_RELA,
				      contents);
	}
	return fault;
}
