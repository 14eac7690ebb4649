/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/rows.h"

#include <stdlib.h>

void sw_rows_append(sw_rows *rows, struct sw_row row)
{
	struct sw_row last = { 0 };

	if (rows->count && rows->items[rows->count - 1].start == row.start)
		rows->count--;
	if (rows->count)
		last = rows->items[rows->count - 1];
	if (row.value != last.value || row.line != last.line)
		*SW_PUSH(*rows) = row;
}

size_t sw_rows_through(const sw_rows *rows, sw_addr address)
{
	size_t low = 0, high = rows->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (rows->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void sw_runs_add_row(struct sw_runs *runs, struct sw_row row)
{
	if (runs->rows.count > runs->open &&
	    runs->rows.items[runs->rows.count - 1].start == row.start)
		runs->rows.count--;
	*SW_PUSH(runs->rows) = row;
}

void sw_runs_keep(struct sw_runs *runs, sw_addr end)
{
	size_t first = runs->open, count = runs->rows.count - first;

	if (count && runs->rows.items[first].start < end)
		*SW_PUSH(runs->runs) =
			(struct sw_run){ runs->rows.items[first].start, end, first, count };
	runs->open = runs->rows.count;
}

void sw_runs_drop(struct sw_runs *runs)
{
	runs->rows.count = runs->open;
}

/* Of runs with the same start, the one that is first in the file sorts last, and so wins. */
static int by_start(const void *left, const void *right)
{
	const struct sw_run *a = left, *b = right;

	return a->start != b->start ? SW_COMPARE(a->start, b->start)
				    : SW_COMPARE(b->first, a->first);
}

sw_rows sw_runs_flatten(struct sw_runs *runs)
{
	sw_rows flat = { 0 };

	SW_SORT(runs->runs, by_start);
	for (size_t i = 0; i < runs->runs.count; i++) {
		const struct sw_run *run = &runs->runs.items[i];
		const struct sw_row *rows = &runs->rows.items[run->first];
		sw_addr end = run->end;

		if (i + 1 < runs->runs.count && run[1].start < end)
			end = run[1].start;
		for (size_t j = 0; j < run->count && rows[j].start < end; j++)
			sw_rows_append(&flat, rows[j]);
		sw_rows_append(&flat, (struct sw_row){ .start = end });
	}
	free(runs->rows.items);
	free(runs->runs.items);
	*runs = (struct sw_runs){ 0 };
	return flat;
}

sw_rows sw_rows_merge(sw_rows first, sw_rows second,
		      sw_u32 (*choose)(void *context, sw_u32 first, sw_u32 second), void *context)
{
	sw_rows merged = { 0 };
	sw_u32 a = 0, b = 0;

	if (!first.count || !second.count) {
		free(first.count ? second.items : first.items);
		return first.count ? first : second;
	}
	for (size_t i = 0, j = 0; i < first.count || j < second.count;) {
		struct sw_row row;

		if (j == second.count ||
		    (i < first.count && first.items[i].start <= second.items[j].start)) {
			row = first.items[i++];
			a = row.value;
		} else {
			row = second.items[j++];
			b = row.value;
		}
		row.value = a && b ? choose(context, a, b) : a | b;
		sw_rows_append(&merged, row);
	}
	free(first.items);
	free(second.items);
	return merged;
}
