/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The table that Go's runtime keeps of its own functions, and that survives stripping. It has each
 * function's name, and for each pc the size of the frame, the line, and the call that was inlined
 * there. This reads those of Go 1.18 and later. All bytes are untrusted.
 */
#ifndef SW_LANGUAGES_GO_PCLNTAB_H
#define SW_LANGUAGES_GO_PCLNTAB_H

#include "../../formats/cursor.h"

struct sw_go_table {
	sw_u32 function_count;
	sw_u8 pc_quantum, word_size;
	sw_bool has_start_lines; /* since Go 1.20, which also has shorter records of inlined calls
				  */
	struct sw_cursor names, units, files, values, functions;
	/* The caller sets these two, from what sw_go_module_words says. */
	sw_addr text_start;
	struct sw_cursor function_data; /* empty if it is not known; then nothing seems inlined */
};

enum { SW_GO_WRITES_SP = 2 };

struct sw_go_function {
	sw_addr start, end;
	const char *name;
	sw_u32 frame_sizes, file_numbers, lines, inlined_calls; /* for sw_go_values; 0 for none */
	sw_u32 unit;
	sw_u8 flags;
	struct sw_cursor inline_tree;
};

/* A value for each pc of a function, in runs. */
struct sw_go_values {
	struct sw_cursor bytes;
	sw_addr start, end, limit;
	sw_s32 value;
	sw_u8 pc_quantum;
	sw_bool has_begun;
};

/*
 * The runtime's `moduledata` starts with the addresses of the table and of its names. These are the
 * places, in words, of the text's start and of the base of the function data, which has moved.
 */
enum sw_go_module_words {
	SW_GO_TEXT_WORD = 22,
	SW_GO_FIRST_DATA_WORD = 38,
	SW_GO_LAST_DATA_WORD = 46
};

/* False if the bytes do not start such a table. They must outlive it. */
sw_bool sw_go_table_init(struct sw_go_table *table, const void *bytes, sw_size size);

/* False if its record is damaged, or there is none. */
sw_bool sw_go_function(const struct sw_go_table *table, sw_u32 index,
		       struct sw_go_function *function);
sw_bool sw_go_function_at(const struct sw_go_table *table, sw_addr pc,
			  struct sw_go_function *function);

struct sw_go_values sw_go_values(const struct sw_go_table *table,
				 const struct sw_go_function *function, sw_u32 which);

/* Moves to the next run, from `start` to `end`. False after the last. */
sw_bool sw_go_next_value(struct sw_go_values *values);

/* -1 if there is none. */
sw_s32 sw_go_value_at(const struct sw_go_table *table, const struct sw_go_function *function,
		      sw_u32 which, sw_addr pc);

/* Null if there is no such file. */
const char *sw_go_file(const struct sw_go_table *table, const struct sw_go_function *function,
		       sw_s32 number);

/*
 * If *pc is in a call that was inlined, gives its name, and moves *pc to where it was made. Else
 * null.
 */
const char *sw_go_leave_inlined_call(const struct sw_go_table *table,
				     const struct sw_go_function *function, sw_addr *pc);

/* Do the first trees of inlined calls make sense with this table's `function_data`? */
sw_bool sw_go_function_data_fits(const struct sw_go_table *table);

#endif
