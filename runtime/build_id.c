/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "build_id.h"

#include "unwind/walk.h"

#define SW_MAX_PROGRAM_HEADERS 64
#define SW_MAX_NOTES 32
#define SW_NT_GNU_BUILD_ID 3

static bool sw_search_notes(sw_read_file_fn *read, const void *source, const Elf64_Phdr *segment,
			    struct sw_build_id *id)
{
	u64 alignment = segment->p_align == 8 ? 8 : 4, position = 0;

	for (unsigned i = 0; i < SW_MAX_NOTES && position < segment->p_filesz; i++) {
		struct {
			Elf64_Nhdr header;
			char name[sizeof("GNU")];
		} note;

		if (!read(source, segment->p_offset + position, &note, sizeof(note)))
			return false;
		position = ALIGN(position + sizeof(note.header) + note.header.n_namesz, alignment);
		if (note.header.n_type == SW_NT_GNU_BUILD_ID &&
		    note.header.n_namesz == sizeof(note.name) &&
		    !memcmp(note.name, "GNU", sizeof(note.name)) &&
		    note.header.n_descsz <= sizeof(id->bytes) &&
		    read(source, segment->p_offset + position, id->bytes, note.header.n_descsz)) {
			id->size = note.header.n_descsz;
			return true;
		}
		position = ALIGN(position + note.header.n_descsz, alignment);
	}
	return false;
}

static bool sw_read_program_header(sw_read_file_fn *read, const void *source, bool wide, u64 table,
				   unsigned index, Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (wide)
		return read(source, table + index * sizeof(*segment), segment, sizeof(*segment));
	if (!read(source, table + index * sizeof(narrow), &narrow, sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type,
				 .p_offset = narrow.p_offset,
				 .p_filesz = narrow.p_filesz,
				 .p_align = narrow.p_align };
	return true;
}

static void sw_read_build_id(sw_read_file_fn *read, const void *source, struct sw_build_id *id)
{
	union {
		Elf64_Ehdr wide;
		Elf32_Ehdr narrow;
	} header;
	Elf64_Phdr segment;
	unsigned count;
	u64 table;
	bool wide;

	id->size = 0;
	if (!read(source, 0, &header, sizeof(header)) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	table = wide ? header.wide.e_phoff : header.narrow.e_phoff;
	count = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	for (unsigned i = 0; i < min_t(unsigned, count, SW_MAX_PROGRAM_HEADERS); i++)
		if (!sw_read_program_header(read, source, wide, table, i, &segment) ||
		    (segment.p_type == PT_NOTE && sw_search_notes(read, source, &segment, id)))
			return;
}

static bool sw_read_memory(const void *source, u64 offset, void *bytes, size_t size)
{
	const struct sw_range *range = source;

	if (offset > range->size || size > range->size - offset)
		return false;
	memcpy(bytes, (const char *)(unsigned long)range->start + offset, size);
	return true;
}

static bool sw_read_file(const void *file, u64 offset, void *bytes, size_t size)
{
	loff_t position = (loff_t)offset;

	return position >= 0 && kernel_read((struct file *)file, bytes, size, &position) == size;
}

static struct file *sw_open_path(const char *path)
{
	struct file *file = filp_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK | O_NOCTTY, 0);

	if (IS_ERR(file))
		return NULL;
	if (S_ISREG(file_inode(file)->i_mode))
		return file;
	fput(file);
	return NULL;
}
