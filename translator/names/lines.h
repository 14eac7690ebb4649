/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads .debug_line, of DWARF 2 to 5, which maps addresses to source files and lines. Each unit of
 * it is a header that lists files, and a program for a small state machine that produces the rows.
 *
 * libdw has such a reader, but with it a table takes over twice the time and several times the
 * memory, and a crafted file can exhaust memory: see "Why not libdw" in
 * doc/internals/translator.md.
 */
#ifndef SW_TRANSLATOR_NAMES_LINES_H
#define SW_TRANSLATOR_NAMES_LINES_H

#include "objfile/line_program.h"
#include "translator/object.h"
#include "translator/rows.h"
#include "util/intern.h"

/* A row's value numbers a path in `files`. */
sw_rows sw_read_lines(struct sw_object *object, struct sw_interner *files);

/* The rest is private to lines.c and line_header.c. */

struct sw_line_file {
	const char *name;
	sw_u64 folder;
	sw_u32 number; /* among the paths, plus 1; 0 until a row needs it */
};

struct sw_unit_folder {
	sw_u64 line_offset;
	const char *path;
};

typedef SW_VECTOR(struct sw_line_file) sw_line_files;

/* The header of the current unit, and what is kept from one unit to the next. */
struct sw_line_header {
	sw_u64 offset;
	unsigned version, offset_size;
	sw_line_files folders, files;

	struct sw_object *object;
	struct sw_contents strings, line_strings;
	bool has_read_strings, has_read_units;
	Dwarf *dwarf;
	SW_VECTOR(struct sw_unit_folder) unit_folders;
};

/* Reads the unit's lists of folders and files. Returns null, or what is wrong. */
const char *sw_line_header_read(struct sw_line_header *header, const struct sw_line_program *unit);
void sw_line_header_deinit(struct sw_line_header *header);

/* Finds the number in `files` of one of the unit's files. */
bool sw_line_header_file(struct sw_line_header *header, sw_u64 index, struct sw_interner *files,
			 sw_u32 *number);

#endif
