/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Rows map addresses to values: they are sorted, and each holds until the next starts. Unwind rules
 * and source lines both take this form. A row of zeroes means that nothing is known, as does the
 * space before the first row, and the last row is always of that kind.
 *
 * A file gives its rows in runs (an FDE, or a sequence of a line program), in any order. Readers
 * collect the runs, and then flatten them into one list.
 */
#ifndef SW_TRANSLATOR_ROWS_H
#define SW_TRANSLATOR_ROWS_H

#include "runtime/unwind/base.h"
#include "util/memory.h"

struct sw_row {
	sw_addr start;
	sw_u32 value; /* the number of a rule, or of a source file */
	sw_u32 line;
};

typedef SW_VECTOR(struct sw_row) sw_rows;

/* Rows that belong together: an FDE, or a sequence of a line program. */
struct sw_run {
	sw_addr start, end;
	size_t first, count;
};

/* Runs in the order that a file has them. All zeroes is empty. */
struct sw_runs {
	sw_rows rows;
	SW_VECTOR(struct sw_run) runs;
	size_t open; /* the first row of the run being added */
};

/* Adds a row at or after the last, which it replaces if they start together. */
void sw_rows_append(sw_rows *rows, struct sw_row row);

/* The number of rows that start at or before an address. */
size_t sw_rows_through(const sw_rows *rows, sw_addr address);

/* To add a run: add its rows in order of address, and then either keep or drop it. */
void sw_runs_add_row(struct sw_runs *runs, struct sw_row row);
void sw_runs_keep(struct sw_runs *runs, sw_addr end);
void sw_runs_drop(struct sw_runs *runs);

/* Frees the runs and gives their rows in order. A run ends early where another starts. */
sw_rows sw_runs_flatten(struct sw_runs *runs);

/* Frees both lists and gives, at each address, the value that `choose` picks from theirs. */
sw_rows sw_rows_merge(sw_rows first, sw_rows second,
		      sw_u32 (*choose)(void *context, sw_u32 first, sw_u32 second), void *context);

#endif
