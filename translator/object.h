/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The object that is being translated: its ELF file, its debug file, and its spans. A span is a
 * piece that is loaded as a whole: a segment of a program or of vmlinux, or a section of a kernel
 * module. Every reader in the translator gets its bytes and reports its warnings through this.
 */
#ifndef SW_TRANSLATOR_OBJECT_H
#define SW_TRANSLATOR_OBJECT_H

#include "languages/go/pclntab.h"
#include "objfile/elf_contents.h"
#include "objfile/elf_symbols.h"
#include "runtime/unwind/table/table.h"
#include "translator/translation.h"
#include "util/memory.h"
#include "util/range_index.h"

#include <elfutils/libdwfl.h>

struct sw_object_span {
	sw_addr address;
	sw_u64 file_offset;
	sw_u32 size;
	bool is_executable;
	const struct sw_elf_section *section; /* in a module */
};

struct sw_code_range {
	sw_addr start, end;
};

struct sw_object {
	const char *name;
	const struct sw_translate_options *options;
	enum sw_object_kind kind;
	struct sw_elf_file file;
	struct sw_elf_file debug_file;		/* closed if there is none */
	SW_VECTOR(struct sw_object_span) spans; /* executable ones first */
	SW_VECTOR(struct sw_code_range) code;	/* sorted */
	struct sw_range_index fdes;		/* those that have been read, not sorted */
	struct sw_go_table go;			/* without functions unless it is in Go */
	sw_u64 derived_bytes;			/* of code whose rules come from the code itself */
	unsigned warnings;
	sw_u64 work;
	const char *refusal; /* the limit that it has passed, or null */
};

/* Takes its arguments as sw_translate does. Returns null, or what is wrong. */
const char *sw_object_open(struct sw_object *object, const char *name, int fd,
			   const struct sw_translate_options *options);
void sw_object_close(struct sw_object *object);

void sw_object_warn(struct sw_object *object, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * Charges bytes to the object's budget of work. Entries can share their data, so a small file could
 * otherwise cost gigabytes. False once the budget is spent: the reader must then stop, and its
 * result is not used.
 */
bool sw_object_spend(struct sw_object *object, sw_u64 bytes);

/* The file itself if it has the section, else the debug file. */
const struct sw_elf_file *sw_object_file_with(const struct sw_object *object, const char *section);

/* The larger .symtab of the two files. */
struct sw_elf_symbols sw_object_symbols(const struct sw_object *object);

/* A section of either file; empty if there is none or, after a warning, if it is unreadable. */
struct sw_contents sw_object_read(struct sw_object *object, const char *section);

/*
 * The end of the code that an address lies in, or 0. Linkers point the unwind and line data of
 * discarded functions at places that are not code, such as address 0.
 */
sw_addr sw_object_code_end(const struct sw_object *object, sw_addr address);

/* Shows both files to libdwfl, at the addresses they were linked for. The caller ends *session. */
Dwfl_Module *sw_object_report(struct sw_object *object, Dwfl **session);

#endif
