/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/memory_elf.h"

#include "objfile/decompress.h"
#include "util/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the section's number, or 0. */
static size_t add_section(Elf *elf, size_t name, unsigned type, void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	GElf_Shdr header = { .sh_name = (GElf_Word)name, .sh_type = type };

	if (!data || !gelf_update_shdr(section, &header))
		return 0;
	data->d_buf = bytes;
	data->d_size = size;
	data->d_align = 1;
	return elf_ndxscn(section);
}

static bool write_elf(Elf *elf, GElf_Ehdr *header, const struct sw_named_section *sections,
		      size_t count)
{
	SW_VECTOR(char) names = { 0 };
	bool is_sound = gelf_newehdr(elf, header->e_ident[EI_CLASS]);

	*SW_PUSH(names) = 0;
	for (size_t i = 0; is_sound && i < count; i++) {
		size_t name = names.count, size = strlen(sections[i].name) + 1;

		memcpy(SW_EXTEND(names, size), sections[i].name, size);
		is_sound = !sections[i].size || add_section(elf, name, SHT_PROGBITS,
							    sections[i].bytes, sections[i].size);
	}
	header->e_shstrndx = (GElf_Half)add_section(elf, 0, SHT_STRTAB, names.items, names.count);
	is_sound = is_sound && header->e_shstrndx && gelf_update_ehdr(elf, header) &&
		   elf_update(elf, ELF_C_WRITE) > 0;
	free(names.items);
	return is_sound;
}

int sw_memory_elf(Elf *model, const struct sw_named_section *sections, size_t count)
{
	int fd = sw_memory_file("", 0);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_WRITE, NULL);
	GElf_Ehdr header;
	bool is_written = elf && gelf_getehdr(model, &header);

	header.e_phoff = header.e_phnum = 0;
	is_written = is_written && write_elf(elf, &header, sections, count);
	elf_end(elf);
	if (is_written || fd < 0)
		return fd;
	close(fd);
	return -1;
}
