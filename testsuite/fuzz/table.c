/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The verifier, and every way to read a table that it accepts. The input is the table. */
#include "fuzz.h"

#include "translator/inspect/table_rows.h"

#include <stdlib.h>

#define SPANS_LISTED 8

void fuzz(struct input input)
{
	struct sw_table table;
	struct sw_rule rule;

	if (sw_table_init(&table, input.bytes, input.size))
		return;
	look_around(&table);
	for (sw_u32 row = 0; row < sw_table_count(&table, SW_PART_ROW_KEYS); row++) {
		sw_table_row_rule(&table, row, &rule);
		check_rule(table.cpu, &rule);
	}
	for (sw_u32 i = 0; i < sw_table_count(&table, SW_PART_SPANS) && i < SPANS_LISTED; i++) {
		sw_rows rows = sw_list_rows(&table, &table.spans[i]);

		if (rows.count) {
			sw_table_row_rule(&table, rows.items[rows.count / 2].value, &rule);
			sw_print_rule(table.cpu, &rule);
		}
		free(rows.items);
	}
}
