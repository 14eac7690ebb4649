/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One ELF file, checked and read with pread: one that shrinks meanwhile raises no signal. */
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

/* Bytes from malloc, and the address of the first. */
struct sw_contents {
	sw_u8 *bytes;
	size_t size;
	sw_addr address;
};

struct sw_elf_symbols {
	const struct sw_elf_file *file;
	Elf_Data *entries;
	Elf_Data *section_numbers;
	Elf_Data *names;
	size_t count;
};

struct sw_elf_symbol {
	GElf_Sym entry;
	const char *name;
	const struct sw_elf_section *section; /* null if undefined or absolute */
	sw_addr address;
};

/* Takes over `fd`, even on failure. Returns null, or what is wrong. */
const char *sw_elf_open(struct sw_elf_file *file, int fd);
/* For compressed bytes. It writes to no file, which the table helper may not; only symbols can be
 * read. */
const char *sw_elf_open_packed(struct sw_elf_file *file, const void *bytes, size_t size);
void sw_elf_close(struct sw_elf_file *file);

/* The first section with this name or type that has bytes in the file, or null. */
const struct sw_elf_section *sw_elf_section(const struct sw_elf_file *file, const char *name);
const struct sw_elf_section *sw_elf_section_of_type(const struct sw_elf_file *file, unsigned type);

/* Decompressed and relocated; empty for a null section. Returns null, or what is wrong. */
const char *sw_elf_read_section(const struct sw_elf_file *file,
				const struct sw_elf_section *section, struct sw_contents *contents);

/* Up to `limit` bytes, from an address to the end of its segment. Empty if there are none. */
struct sw_contents sw_elf_read_address(const struct sw_elf_file *file, sw_addr address,
				       sw_u64 limit);

bool sw_elf_segment(const struct sw_elf_file *file, unsigned type, GElf_Phdr *segment);

/* Empty for a null or unreadable section. */
struct sw_elf_symbols sw_elf_symbols(const struct sw_elf_file *file,
				     const struct sw_elf_section *section);
/* Without the Thumb bit of a function. */
sw_addr sw_elf_symbol_value(const struct sw_elf_file *file, const GElf_Sym *entry);
bool sw_elf_symbol(const struct sw_elf_symbols *symbols, size_t index,
		   struct sw_elf_symbol *symbol);
bool sw_elf_find_symbol(const struct sw_elf_symbols *symbols, const char *name,
			struct sw_elf_symbol *symbol);

/* Reads from a section of either type. One without addends gives 0. */
bool sw_elf_relocation(const struct sw_elf_section *section, size_t index, GElf_Rela *relocation);

const char *sw_elf_relocate(const struct sw_elf_file *file, const struct sw_elf_section *section,
			    struct sw_contents *contents);

#endif
