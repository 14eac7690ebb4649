/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads one of CPython's frames, and the name, file and line in its code object. */
#ifndef SW_LANGUAGES_PYTHON_CODE_H
#define SW_LANGUAGES_PYTHON_CODE_H

#include "layout.h"

/* Start from all zeroes and the first three. */
struct sw_python_reader {
	struct sw_memory *memory;
	struct sw_python_layout layout;
	sw_u32 budget;			/* bytes of line tables that may yet be read */
	sw_addr code_type, string_type; /* once they have been seen */
	sw_addr last_file;
	struct sw_remote_text last_file_text;
	struct sw_frame_memo *memo;
	sw_u64 printed_file, file_print; /* the last file that the memo has seen, and its words */
	unsigned file_words;
};

enum sw_python_frame_kind {
	SW_PYTHON_DAMAGED,
	SW_PYTHON_ENTRY,  /* the record that a call of the loop keeps, since 3.12 */
	SW_PYTHON_HIDDEN, /* it has not begun to run, or is a shim; a traceback leaves it out too */
	SW_PYTHON_SHOWN
};

/* With a null `frame`, only follows the chain. */
SW_API enum sw_python_frame_kind sw_python_read_frame(struct sw_python_reader *reader,
						      sw_addr address, sw_addr *previous,
						      struct sw_interpreted_frame *frame);

#endif
