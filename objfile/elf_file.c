/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/elf_file.h"
#include "objfile/bounds.h"
#include "objfile/decompress.h"
#include "util/memory.h"
#include "runtime/unwind/cpu/machines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char truncated[] = "the file is truncated";
static const char damaged[] = "its ELF headers are damaged";
static const char not_elf[] = "not an ELF file";

static const char *measure(struct sw_elf_file *file)
{
	struct stat status;

	if (fstat(file->fd, &status) != 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file";
	file->size = (sw_u64)status.st_size;
	if (file->size > SW_MAX_FILE_SIZE)
		return SW_FILE_TOO_LARGE;
	return file->size ? NULL : "the file is empty";
}

bool sw_elf_holds(const struct sw_elf_file *file, sw_u64 offset, sw_u64 size)
{
	return !size || (offset <= file->size && size <= file->size - offset);
}

static const char *begin(struct sw_elf_file *file)
{
	char magic[SELFMAG] = "";

	if (pread(file->fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
		return not_elf;
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	return NULL;
}

static const char *read_header(struct sw_elf_file *file)
{
	const GElf_Ehdr *header = &file->header;

	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return file->size < sizeof(*header) ? truncated : damaged;
	file->cpu = sw_cpu_for_machine(header->e_machine);
	if (!file->cpu || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_ident[EI_CLASS] != (file->cpu->word_size == 8 ? ELFCLASS64 : ELFCLASS32))
		return "it is for a CPU or ABI that Stapwind does not support";
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN && header->e_type != ET_REL)
		return "not a program, a library or a kernel module";
	if (!sw_elf_holds(file, header->e_shoff, (sw_u64)header->e_shnum * header->e_shentsize) ||
	    !sw_elf_holds(file, header->e_phoff, (sw_u64)header->e_phnum * header->e_phentsize))
		return truncated;
	if (elf_getshdrnum(file->elf, &file->section_count) != 0 ||
	    elf_getphdrnum(file->elf, &file->segment_count) != 0)
		return damaged;
	return NULL;
}

static bool has_bytes(const struct sw_elf_section *section)
{
	return section->header.sh_size && section->header.sh_type != SHT_NOBITS &&
	       section->header.sh_type != SHT_NULL;
}

static const char *read_sections(struct sw_elf_file *file)
{
	sw_u64 total = 0;
	size_t names = 0;

	if (file->section_count && elf_getshdrstrndx(file->elf, &names) != 0)
		return damaged;
	file->sections = sw_calloc(file->section_count, sizeof(*file->sections));
	for (size_t i = 0; i < file->section_count; i++) {
		struct sw_elf_section *section = &file->sections[i];
		const GElf_Shdr *header = &section->header;

		section->handle = elf_getscn(file->elf, i);
		if (!gelf_getshdr(section->handle, &section->header))
			return damaged;
		if (has_bytes(section) && !sw_elf_holds(file, header->sh_offset, header->sh_size))
			return truncated;
		/* Many sections over the same bytes would have the file read again and again. */
		total += has_bytes(section) ? header->sh_size : 0;
		if (total > 2 * file->size)
			return "its sections overlap";
		section->name = elf_strptr(file->elf, names, header->sh_name);
		if (!section->name)
			section->name = "";
		section->address = file->header.e_type == ET_REL ? 0 : header->sh_addr;
	}
	/*
	 * Check segments only in a file without sections: a debug file keeps the program headers of
	 * its program, but not their bytes.
	 */
	for (size_t i = 0; !file->section_count && i < file->segment_count; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(file->elf, (int)i, &segment))
			return damaged;
		if (segment.p_type == PT_LOAD &&
		    !sw_elf_holds(file, segment.p_offset, segment.p_filesz))
			return truncated;
	}
	return NULL;
}

const char *sw_elf_open(struct sw_elf_file *file, int fd)
{
	const char *fault;

	*file = (struct sw_elf_file){ .fd = fd };
	elf_version(EV_CURRENT);
	fault = measure(file);
	fault = fault ? fault : sw_decompress_file(&file->fd, (size_t)file->size);
	fault = fault ? fault : measure(file);
	fault = fault ? fault : begin(file);
	fault = fault ? fault : read_header(file);
	fault = fault ? fault : read_sections(file);
	if (fault && !file->elf)
		close(file->fd);
	if (fault)
		sw_elf_close(file);
	return fault;
}

const char *sw_elf_open_packed(struct sw_elf_file *file, const void *bytes, size_t size)
{
	const char *fault;

	*file = (struct sw_elf_file){ .fd = -1 };
	fault = sw_decompress(bytes, size, &file->image, &size);
	if (fault)
		return fault;
	file->size = size;
	file->elf = elf_memory(file->image, size);
	fault = elf_kind(file->elf) == ELF_K_ELF ? read_header(file) : not_elf;
	fault = fault ? fault : read_sections(file);
	if (fault)
		sw_elf_close(file);
	return fault;
}

void sw_elf_close(struct sw_elf_file *file)
{
	if (file->elf && !file->image)
		close(file->fd);
	elf_end(file->elf);
	free(file->image);
	free(file->sections);
	*file = (struct sw_elf_file){ 0 };
}

bool sw_elf_is_zdebug(const struct sw_elf_section *section)
{
	return !strncmp(section->name, ".zdebug_", strlen(".zdebug_"));
}

const struct sw_elf_section *sw_elf_section(const struct sw_elf_file *file, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *section = &file->sections[i];

		if (has_bytes(section) &&
		    (!strcmp(section->name, name) ||
		     (sw_elf_is_zdebug(section) && !strcmp(section->name + 2, name + 1))))
			return section;
	}
	return NULL;
}

const struct sw_elf_section *sw_elf_section_of_type(const struct sw_elf_file *file, unsigned type)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (has_bytes(&file->sections[i]) && file->sections[i].header.sh_type == type)
			return &file->sections[i];
	return NULL;
}

bool sw_elf_segment(const struct sw_elf_file *file, unsigned type, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(file->elf, i, segment); i++)
		if (segment->p_type == type)
			return true;
	return false;
}
