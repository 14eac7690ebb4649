/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/source_lines.h"

#include "objfile/elf_contents.h"

#include <dwarf.h>
#include <stdlib.h>

/* Keeps or drops the rows from `first` on. */
static void end_sequence(struct sw_source_lines *lines, size_t first, uint64_t end)
{
	if (first == lines->rows.count || sw_is_discarded(lines->rows.items[first].address)) {
		lines->rows.count = first;
		return;
	}
	sw_range_index_add(&lines->sequence_ranges, lines->rows.items[first].address, end, 0,
			   lines->sequences.count);
	*SW_PUSH(lines->sequences) = (struct sw_line_sequence){ first, lines->rows.count - first };
}

static void run_program(struct sw_source_lines *lines, struct sw_line_program *program)
{
	enum sw_line_event event;
	uint64_t last = 0;
	size_t first = 0;

	while ((event = sw_line_program_next(program)) != SW_LINE_DONE) {
		uint64_t address = program->row.address;

		/* Addresses should only rise; where they do not, a new sequence starts. */
		if (event == SW_LINE_END_OF_SEQUENCE || (event == SW_LINE_ROW && address < last)) {
			end_sequence(lines, first, event == SW_LINE_ROW ? last : address);
			first = lines->rows.count;
			last = 0;
		}
		if (event == SW_LINE_ROW) {
			*SW_PUSH(lines->rows) = program->row;
			last = address;
		}
	}
}

void sw_source_lines_init(struct sw_source_lines *lines, Dwarf_Die *unit)
{
	struct sw_contents contents =
		sw_libelf_section(dwarf_getelf(dwarf_cu_getdwarf(unit->cu)), ".debug_line");
	struct sw_line_program program;
	struct sw_cursor section;
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	*lines = (struct sw_source_lines){ 0 };
	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0)
		return;
	section = sw_cursor_at(contents.bytes, contents.size, offset);
	if (!sw_line_program_init(&program, &section))
		run_program(lines, &program);
	sw_range_index_sort(&lines->sequence_ranges);
}

void sw_source_lines_deinit(struct sw_source_lines *lines)
{
	free(lines->rows.items);
	free(lines->sequences.items);
	free(lines->sequence_ranges.items);
}

const struct sw_line_row *sw_source_line_at(const struct sw_source_lines *lines, uint64_t address)
{
	const struct sw_indexed_range *range =
		sw_range_index_find(&lines->sequence_ranges, address);
	size_t low, high;

	if (!range)
		return NULL;
	low = lines->sequences.items[range->value].first;
	high = low + lines->sequences.items[range->value].count;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (lines->rows.items[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &lines->rows.items[low];
}
