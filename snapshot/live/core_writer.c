/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/core_writer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void sw_note_bytes(struct sw_core_writer *writer, const void *bytes, size_t size)
{
	memcpy(SW_EXTEND(writer->notes, size), bytes, size);
}

/* Every CPU here is little-endian. */
void sw_note_word(struct sw_core_writer *writer, uint64_t word)
{
	sw_note_bytes(writer, &word, writer->cpu->word_size);
}

size_t sw_note_begin(struct sw_core_writer *writer, const char *owner, uint32_t type)
{
	const Elf32_Nhdr header = { .n_namesz = (uint32_t)strlen(owner) + 1, .n_type = type };
	char padded[8] = "";

	memcpy(padded, owner, header.n_namesz);
	sw_note_bytes(writer, &header, sizeof(header));
	sw_note_bytes(writer, padded, sizeof(padded));
	return writer->notes.count;
}

void sw_note_end(struct sw_core_writer *writer, size_t start)
{
	const uint32_t size = (uint32_t)(writer->notes.count - start), padding = 0;

	memcpy(writer->notes.items + start - 8 - sizeof(Elf32_Nhdr) +
		       offsetof(Elf32_Nhdr, n_descsz),
	       &size, sizeof(size));
	sw_note_bytes(writer, &padding, -size % sizeof(padding));
}

void sw_note_add(struct sw_core_writer *writer, const char *owner, uint32_t type, const void *bytes,
		 size_t size)
{
	const size_t start = sw_note_begin(writer, owner, type);

	sw_note_bytes(writer, bytes, size);
	sw_note_end(writer, start);
}

void sw_core_append(struct sw_core_writer *writer, const void *bytes, size_t size)
{
	if (pwrite(writer->fd, bytes, size, (off_t)writer->size) != (ssize_t)size)
		writer->error = ENOMEM;
	writer->size += size;
}

/* A 32-bit core has headers of its own size. */
static void append_segment_header(struct sw_core_writer *writer, const GElf_Phdr *wide)
{
	const Elf32_Phdr narrow = { .p_type = wide->p_type,
				    .p_flags = wide->p_flags,
				    .p_offset = (uint32_t)wide->p_offset,
				    .p_vaddr = (uint32_t)wide->p_vaddr,
				    .p_filesz = (uint32_t)wide->p_filesz,
				    .p_memsz = (uint32_t)wide->p_memsz };

	if (writer->layout->elf_class == ELFCLASS32)
		sw_core_append(writer, &narrow, sizeof(narrow));
	else
		sw_core_append(writer, wide, sizeof(*wide));
}

#define CORE_HEADER(bits, writer, table)                                                       \
	{                                                                                      \
		.e_ident = { ELFMAG0,	     ELFMAG1,	  ELFMAG2,   ELFMAG3,                  \
			     ELFCLASS##bits, ELFDATA2LSB, EV_CURRENT },                        \
		.e_type = ET_CORE, .e_machine = (writer)->layout->elf_machine,                 \
		.e_version = EV_CURRENT, .e_phoff = (Elf##bits##_Off)(table),                  \
		.e_ehsize = sizeof(Elf##bits##_Ehdr), .e_phentsize = sizeof(Elf##bits##_Phdr), \
		.e_phnum = (uint16_t)(writer)->segments.count                                  \
	}

void sw_core_finish(struct sw_core_writer *writer)
{
	const uint64_t notes = (writer->size + 7) & -8ULL;
	const uint64_t table = (notes + writer->notes.count + 7) & -8ULL;

	*SW_PUSH(writer->segments) = (GElf_Phdr){ .p_type = PT_NOTE,
						  .p_offset = notes,
						  .p_filesz = writer->notes.count };
	if (writer->segments.count >= PN_XNUM)
		writer->error = E2BIG;
	writer->size = notes;
	sw_core_append(writer, writer->notes.items, writer->notes.count);
	writer->size = table;
	for (size_t i = 0; i < writer->segments.count; i++)
		append_segment_header(writer, &writer->segments.items[i]);
	writer->size = 0;
	if (writer->layout->elf_class == ELFCLASS32)
		sw_core_append(writer, &(Elf32_Ehdr)CORE_HEADER(32, writer, table),
			       sizeof(Elf32_Ehdr));
	else
		sw_core_append(writer, &(Elf64_Ehdr)CORE_HEADER(64, writer, table),
			       sizeof(Elf64_Ehdr));
}
