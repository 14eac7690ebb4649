/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A table is packed for looking up one address. `stapwind dump` and `check` need all of it, so this
 * lists its rows in order, and prints rules as text.
 */
#ifndef SW_TRANSLATOR_INSPECT_TABLE_ROWS_H
#define SW_TRANSLATOR_INSPECT_TABLE_ROWS_H

#include "runtime/unwind/table/table.h"
#include "translator/rows.h"

/* Where a span's rows start, as offsets in it. A value is the row's index in the table. */
sw_rows sw_list_rows(const struct sw_table *table, const struct sw_span *span);

/* As in "cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16]", without a newline. */
void sw_print_rule(const struct sw_cpu *cpu, const struct sw_rule *rule);

#endif
