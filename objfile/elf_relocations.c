/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/elf_relocations.h"

#include "formats/cursor.h"
#include "objfile/elf_symbols.h"

#include <limits.h>
#include <string.h>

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
			 bool has_addend, const struct sw_elf_section *section, sw_u8 *bytes,
			 size_t size)
{
	const struct relocation_form *form = forms;
	struct sw_cursor field = sw_cursor_at(bytes, size, relocation->r_offset);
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
		value -= section->address + relocation->r_offset;
	if (form->machine == EM_ARM && form->type == R_ARM_PREL31)
		value &= INT32_MAX;
	memcpy(bytes + relocation->r_offset, &value, form->size);
	return NULL;
}

const char *sw_elf_relocate(const struct sw_elf_file *file, const struct sw_elf_section *section,
			    sw_u8 *bytes, size_t size)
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
				      section, bytes, size);
	}
	return fault;
}
