/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Each unit of .debug_line has a program for a small state machine, which produces rows of an
 * address, a file and a line. The rows come in sequences, one for each section of code.
 *
 * A linker that discards a section leaves its sequence behind, starting at address 0 and perhaps
 * long enough to reach live code. libdw sorts all of a unit's rows together, after which the dead
 * cannot be told from the live. So tables and reports both run the programs here.
 */
#ifndef SW_OBJFILE_LINE_PROGRAM_H
#define SW_OBJFILE_LINE_PROGRAM_H

#include "formats/cursor.h"

#include <stdbool.h>

struct sw_line_row {
	sw_addr address;
	sw_u64 file; /* an index among the unit's files */
	sw_u32 line; /* 0 if the code has none */
};

enum sw_line_event {
	SW_LINE_DONE, /* `opcodes.failed` tells whether the program was damaged */
	SW_LINE_ROW,
	SW_LINE_END_OF_SEQUENCE, /* the row's address is the first after the sequence */
	SW_LINE_NEW_FILE	 /* `lists` has its entry */
};

struct sw_line_program {
	unsigned version, offset_size;
	struct sw_cursor lists; /* of folders and files, for the caller to read */
	struct sw_line_row row;

	struct sw_cursor opcodes;
	const sw_u8 *operand_counts;
	sw_u8 instruction_size, line_range, opcode_base;
	sw_s8 line_base;
	bool starts_sequence;
};

/* Takes the next unit from the section. Returns null, or what is wrong. */
const char *sw_line_program_init(struct sw_line_program *program, struct sw_cursor *section);

enum sw_line_event sw_line_program_next(struct sw_line_program *program);

#endif
