/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Copies bytes out of an ELF file, by section or by address, ready to be parsed. A section is
 * decompressed and, in a kernel module, relocated.
 */
#ifndef SW_OBJFILE_ELF_CONTENTS_H
#define SW_OBJFILE_ELF_CONTENTS_H

#include "objfile/elf_file.h"

/* Bytes from malloc, and the address of the first. */
struct sw_contents {
	sw_u8 *bytes;
	size_t size;
	sw_addr address;
};

/* A null section is empty. Returns null, or what is wrong. */
const char *sw_elf_read_section(const struct sw_elf_file *file,
				const struct sw_elf_section *section, struct sw_contents *contents);

/* Up to `limit` bytes, from an address to the end of its segment. Empty if there are none. */
struct sw_contents sw_elf_read_address(const struct sw_elf_file *file, sw_addr address,
				       sw_u64 limit);

/*
 * For a file that libelf or libdw has open: a section, decompressed, and relocated if libdwfl has
 * done that. The bytes are libelf's own, and not to be freed. Empty if there is none.
 */
struct sw_contents sw_libelf_section(Elf *elf, const char *name);

/* True of a debug file, which has its object's build-id and headers but none of the code. */
bool sw_lacks_code(Elf *elf);

#endif
