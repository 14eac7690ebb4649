/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Calls and their times, added up by function. */
#include "calls/report/views/views.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct row {
	const struct sw_function *function;
	uint64_t calls, total, self, unfinished;
};

struct table_view {
	struct sw_view view;
	FILE *out;
	SW_VECTOR(struct row) rows; /* by the function's number */
};

static struct row *row_of(struct table_view *table, const struct sw_function *function)
{
	while (table->rows.count <= function->number)
		*SW_PUSH(table->rows) = (struct row){ 0 };
	table->rows.items[function->number].function = function;
	return &table->rows.items[function->number];
}

static void add_to_table(struct sw_view *view, struct sw_traced_thread *thread, uint64_t time,
			 enum sw_ending ending)
{
	const struct sw_open_call *call = sw_innermost(thread), *outer = thread->calls.items;
	struct row *row = row_of((struct table_view *)view, call->function);

	row->calls += call->is_entered;
	row->unfinished += call->is_entered && ending != SW_ENDING_EXIT;
	row->self += sw_self_time(call, time);
	/* The outermost call of a recursion has the time of the rest. */
	while (outer->function != call->function)
		outer++;
	if (outer == call)
		row->total += time - call->start;
}

static void add_stray_to_table(struct sw_view *view, struct sw_traced_thread *thread,
			       const struct sw_event *event, const struct sw_function *function)
{
	(void)thread;
	if (event->kind == SW_EVENT_ENTRY)
		row_of((struct table_view *)view, function)->calls++;
}

static int by_self_time(const void *left_row, const void *right_row)
{
	const struct row *left = left_row, *right = right_row;

	if (!left->function || !right->function)
		return SW_COMPARE(!left->function, !right->function);
	return left->self != right->self ? SW_COMPARE(right->self, left->self)
					 : strcmp(left->function->name, right->function->name);
}

static void write_table(struct sw_view *view, bool is_complete)
{
	struct table_view *table = (struct table_view *)view;
	char total[SW_DURATION_SIZE], self[SW_DURATION_SIZE];

	SW_SORT(table->rows, by_self_time);
	if (is_complete)
		fprintf(table->out, "%10s %8s %12s %12s  FUNCTION\n", "CALLS", "NO EXIT", "TOTAL",
			"SELF");
	for (size_t i = 0; is_complete && i < table->rows.count; i++) {
		const struct row *row = &table->rows.items[i];

		if (row->calls || row->self)
			fprintf(table->out, "%10" PRIu64 " %8" PRIu64 " %12s %12s  %s\n",
				row->calls, row->unfinished, sw_duration_text(row->total, total),
				sw_duration_text(row->self, self), row->function->name);
	}
	free(table->rows.items);
	free(table);
}

struct sw_view *sw_table_view(FILE *out)
{
	const struct table_view table = { .view = { .close = add_to_table,
						    .stray = add_stray_to_table,
						    .finish = write_table },
					  .out = out };

	return sw_duplicate(&table, sizeof(table));
}
