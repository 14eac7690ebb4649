/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/load_relocations.h"

#include "formats/cursor.h"

#include <stdlib.h>

#define PACKED_RELATIVE 19 /* SHT_RELR, which older headers lack */

struct reader {
	GElf_Ehdr file;
	uint64_t start, size;
	sw_load_relocations relocations;
};

static unsigned relative_type(unsigned machine)
{
	switch (machine) {
	case EM_AARCH64:
		return R_AARCH64_RELATIVE;
	case EM_ARM:
		return R_ARM_RELATIVE;
	default:
		return R_X86_64_RELATIVE; /* which is also R_386_RELATIVE */
	}
}

static bool read_entry(Elf_Data *data, int number, GElf_Rela *entry)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, number, entry);
	if (!gelf_getrel(data, number, &plain))
		return false;
	*entry = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static int by_address(const void *left, const void *right)
{
	return SW_COMPARE(((const struct sw_load_relocation *)left)->address,
			  ((const struct sw_load_relocation *)right)->address);
}

static void add(struct reader *reader, struct sw_load_relocation relocation)
{
	if (relocation.address - reader->start < reader->size)
		*SW_PUSH(reader->relocations) = relocation;
}

static void read_plain(struct reader *reader, Elf_Data *data)
{
	GElf_Rela entry;

	for (int i = 0; data && read_entry(data, i, &entry); i++)
		add(reader, (struct sw_load_relocation){
				    .address = entry.r_offset,
				    .addend = (uint64_t)entry.r_addend,
				    .has_addend = data->d_type == ELF_T_RELA,
				    .is_relative = GELF_R_TYPE(entry.r_info) ==
						   relative_type(reader->file.e_machine) });
}

/* An even word is an address. An odd one has a bit for each of the words that come next. */
static void read_packed(struct reader *reader, const Elf_Data *data)
{
	const unsigned word = reader->file.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	struct sw_cursor cursor =
		sw_cursor_over(data ? data->d_buf : NULL, data ? data->d_size : 0);
	uint64_t address = 0;

	while (sw_cursor_left(&cursor) >= word) {
		uint64_t entry = sw_cursor_unsigned(&cursor, word),
			 bits = entry & 1 ? entry >> 1 : 1;

		address = entry & 1 ? address : entry;
		for (unsigned left = entry & 1 ? 8 * word - 1 : 1; left--;
		     bits >>= 1, address += word)
			if (bits & 1)
				add(reader, (struct sw_load_relocation){ .address = address,
									 .is_relative = true });
	}
}

sw_load_relocations sw_read_load_relocations(Elf *elf, uint64_t start, uint64_t size)
{
	struct reader reader = { .start = start, .size = size };
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (!size || !gelf_getehdr(elf, &reader.file))
		return reader.relocations;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (!(header.sh_flags & SHF_ALLOC))
			continue;
		if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
			read_plain(&reader, elf_getdata(section, NULL));
		else if (header.sh_type == PACKED_RELATIVE)
			read_packed(&reader, elf_rawdata(section, NULL));
	}
	SW_SORT(reader.relocations, by_address);
	return reader.relocations;
}

const struct sw_load_relocation *sw_load_relocation_at(const sw_load_relocations *relocations,
						       uint64_t address)
{
	const struct sw_load_relocation key = { .address = address };

	if (!relocations->count)
		return NULL;
	return bsearch(&key, relocations->items, relocations->count, sizeof(key), by_address);
}
