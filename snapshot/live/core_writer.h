/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes an ELF core file. The memory goes into the file as it comes; the notes and the headers are
 * gathered, and follow at the end.
 */
#ifndef SW_SNAPSHOT_LIVE_CORE_WRITER_H
#define SW_SNAPSHOT_LIVE_CORE_WRITER_H

#include "snapshot/core/layout.h"
#include "util/memory.h"

#include <gelf.h>

/* Set the first four, and zero the rest. Its owner frees the vectors. */
struct sw_core_writer {
	int fd;
	const struct sw_core_layout *layout;
	const struct sw_cpu *cpu;
	uint64_t size; /* of the file so far; at first, that of an Elf64_Ehdr */
	int error;     /* an errno value, once anything has failed */
	SW_VECTOR(char) notes;
	SW_VECTOR(GElf_Phdr) segments;
};

void sw_note_add(struct sw_core_writer *writer, const char *owner, uint32_t type, const void *bytes,
		 size_t size);

/*
 * The same in pieces. The owner has 4 to 7 letters. Returns the place of the contents in `notes`.
 */
size_t sw_note_begin(struct sw_core_writer *writer, const char *owner, uint32_t type);
void sw_note_bytes(struct sw_core_writer *writer, const void *bytes, size_t size);
void sw_note_word(struct sw_core_writer *writer, uint64_t word);
void sw_note_end(struct sw_core_writer *writer, size_t start);

/* Adds memory, for which the caller pushes a segment. */
void sw_core_append(struct sw_core_writer *writer, const void *bytes, size_t size);

void sw_core_finish(struct sw_core_writer *writer);

#endif
