/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/elf_contents.h"

#include "objfile/bounds.h"
#include "objfile/decompress.h"
#include "objfile/elf_relocations.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPRESSED_WITH_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */

static struct sw_contents read_bytes(const struct sw_elf_file *file, sw_u64 offset, sw_u64 size)
{
	struct sw_contents contents = { 0 };

	if (!size || !sw_elf_holds(file, offset, size))
		return contents;
	contents.bytes = sw_calloc((size_t)size, 1);
	while (contents.size < size) {
		ssize_t got = pread(file->fd, contents.bytes + contents.size,
				    (size_t)size - contents.size, (off_t)(offset + contents.size));

		if (got <= 0) {
			free(contents.bytes);
			return (struct sw_contents){ 0 };
		}
		contents.size += (size_t)got;
	}
	return contents;
}

static const char *read_zstd_section(const struct sw_elf_file *file, const GElf_Shdr *header,
				     struct sw_contents *contents)
{
	size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	struct sw_contents packed =
		read_bytes(file, header->sh_offset + skip, header->sh_size - skip);
	void *plain = NULL;
	const char *fault = sw_decompress(packed.bytes, packed.size, &plain, &contents->size);

	contents->bytes = plain;
	free(packed.bytes);
	return fault;
}

static const char *read_compressed(const struct sw_elf_file *file,
				   const struct sw_elf_section *section,
				   struct sw_contents *contents)
{
	GElf_Chdr compression;
	const Elf_Data *data;

	/* libelf decompresses in place, so a second reading finds the work done. */
	if (gelf_getchdr(section->handle, &compression)) {
		if (compression.ch_size > SW_MAX_DATA_SIZE)
			return SW_DATA_TOO_LARGE;
		if (compression.ch_type == COMPRESSED_WITH_ZSTD)
			return read_zstd_section(file, &section->header, contents);
		if (elf_compress(section->handle, 0, 0) < 0)
			return "it cannot be decompressed";
	}
	data = elf_getdata(section->handle, NULL);
	if (data && sw_elf_is_zdebug(section) && data->d_size >= 4 &&
	    !memcmp(data->d_buf, "ZLIB", 4))
		data = elf_compress_gnu(section->handle, 0, 0) < 0
			       ? NULL
			       : elf_getdata(section->handle, NULL);
	if (!data || !data->d_buf)
		return "it cannot be decompressed";
	contents->bytes = sw_duplicate(data->d_buf, data->d_size);
	contents->size = data->d_size;
	return NULL;
}

const char *sw_elf_read_section(const struct sw_elf_file *file,
				const struct sw_elf_section *section, struct sw_contents *contents)
{
	const char *fault;

	*contents = (struct sw_contents){ 0 };
	if (!section)
		return NULL;
	if (section->header.sh_size > SW_MAX_DATA_SIZE)
		return SW_DATA_TOO_LARGE;
	if ((section->header.sh_flags & SHF_COMPRESSED) || sw_elf_is_zdebug(section)) {
		fault = read_compressed(file, section, contents);
	} else {
		*contents = read_bytes(file, section->header.sh_offset, section->header.sh_size);
		fault = contents->bytes ? NULL : "it cannot be read";
	}
	contents->address = section->address;
	/* vmlinux keeps its relocations, but they have been applied. */
	if (!fault && file->header.e_type == ET_REL)
		fault = sw_elf_relocate(file, section, contents->bytes, contents->size);
	if (fault) {
		free(contents->bytes);
		*contents = (struct sw_contents){ 0 };
	}
	return fault;
}

struct sw_contents sw_elf_read_address(const struct sw_elf_file *file, sw_addr address,
				       sw_u64 limit)
{
	struct sw_contents contents = { 0 };
	GElf_Phdr segment;

	limit = limit < SW_MAX_DATA_SIZE ? limit : SW_MAX_DATA_SIZE;
	for (int i = 0; !contents.bytes && gelf_getphdr(file->elf, i, &segment); i++) {
		sw_u64 skip = address - segment.p_vaddr, left = segment.p_filesz - skip;

		if (segment.p_type == PT_LOAD && skip < segment.p_filesz)
			contents = read_bytes(file, segment.p_offset + skip,
					      left < limit ? left : limit);
	}
	contents.address = address;
	return contents;
}

static struct sw_contents contents_in_place(Elf_Scn *section, const GElf_Shdr *header)
{
	const Elf_Data *data;

	if ((header->sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0)
		return (struct sw_contents){ 0 };
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return (struct sw_contents){ 0 };
	return (struct sw_contents){ data->d_buf, data->d_size, header->sh_addr };
}

struct sw_contents sw_libelf_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return (struct sw_contents){ 0 };
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *found = elf_strptr(elf, names, header.sh_name);

		if (!found || !header.sh_size || header.sh_type == SHT_NOBITS)
			continue;
		/* This fails, and does no harm, if libdw has decompressed it already. */
		if (!strncmp(found, ".z", 2) && !strcmp(found + 2, name + 1))
			elf_compress_gnu(section, 0, 0);
		else if (strcmp(found, name) != 0)
			continue;
		return contents_in_place(section, &header);
	}
	return (struct sw_contents){ 0 };
}

bool sw_lacks_code(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_flags & SHF_EXECINSTR)
			return header.sh_type == SHT_NOBITS;
	return false;
}
