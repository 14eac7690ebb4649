/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An open ELF file whose headers have been checked against its size, so that other code can trust
 * the offsets in them. A compressed file is unpacked first. The file is read with pread and never
 * mapped, so one that shrinks meanwhile raises no SIGBUS.
 *
 * elf_symbols.h, elf_relocations.h and elf_contents.h read what is in it.
 */
#ifndef SW_OBJFILE_ELF_FILE_H
#define SW_OBJFILE_ELF_FILE_H

#include "runtime/unwind/cpu/cpu.h"

#include <gelf.h>
#include <stdbool.h>

struct sw_elf_section {
	Elf_Scn *handle;
	const char *name;
	GElf_Shdr header;
	sw_addr address; /* sh_addr; in a relocatable file, where the translator puts it */
};

/* All zeroes is closed. */
struct sw_elf_file {
	Elf *elf;
	int fd;	     /* of the decompressed bytes */
	void *image; /* in place of fd, after sw_elf_open_packed */
	sw_u64 size;
	GElf_Ehdr header;
	const struct sw_cpu *cpu;
	struct sw_elf_section *sections;
	size_t section_count;
	size_t segment_count;
};

/* Takes over `fd`, even on failure. Returns null, or what is wrong. */
const char *sw_elf_open(struct sw_elf_file *file, int fd);
/*
 * The same for compressed bytes in memory. It makes no temporary file, because the table helper may
 * write none. Only symbols can be read from the result.
 */
const char *sw_elf_open_packed(struct sw_elf_file *file, const void *bytes, size_t size);
void sw_elf_close(struct sw_elf_file *file);

/* The first section with this name or type that has bytes in the file, or null. */
const struct sw_elf_section *sw_elf_section(const struct sw_elf_file *file, const char *name);
const struct sw_elf_section *sw_elf_section_of_type(const struct sw_elf_file *file, unsigned type);

/* The first segment of this type. */
bool sw_elf_segment(const struct sw_elf_file *file, unsigned type, GElf_Phdr *segment);

/* Whether this range of bytes lies inside the file. */
bool sw_elf_holds(const struct sw_elf_file *file, sw_u64 offset, sw_u64 size);

/* Whether the section is compressed in GNU's old way, which renames .debug_* to .zdebug_*. */
bool sw_elf_is_zdebug(const struct sw_elf_section *section);

#endif
