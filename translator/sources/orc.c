/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rows from the ORC sections of an x86_64 kernel or module. */
#include "formats/cursor.h"
#include "formats/orc.h"
#include "translator/sources/sources.h"

#include <stdlib.h>

#define ADDRESS_SIZE 4

/* The entry that ends one piece of code may share its address with the next piece's first. */
static int by_start_then_rule(const void *left, const void *right)
{
	const struct sw_row *a = left, *b = right;

	return a->start != b->start ? SW_COMPARE(a->start, b->start)
				    : SW_COMPARE(a->value, b->value);
}

static sw_rows read_entries(const struct sw_object *object, struct sw_interner *rules,
			    const struct sw_orc_layout *layout, struct sw_contents addresses,
			    const sw_u8 *entry)
{
	struct sw_cursor cursor = sw_cursor_over(addresses.bytes, addresses.size);
	sw_rows entries = { 0 }, rows = { 0 };
	struct sw_rule rule;

	for (sw_addr here = addresses.address; sw_cursor_left(&cursor);
	     here += ADDRESS_SIZE, entry += SW_ORC_ENTRY_SIZE) {
		struct sw_row row = { .start = here +
					       (sw_addr)sw_cursor_signed(&cursor, ADDRESS_SIZE) };

		sw_orc_rule(layout, entry, &rule);
		row.value = sw_intern_rule(rules, &rule);
		if (sw_object_code_end(object, row.start))
			*SW_PUSH(entries) = row;
	}
	for (size_t i = 0; i < object->code.count; i++)
		*SW_PUSH(entries) = (struct sw_row){ .start = object->code.items[i].end };
	/* A module's entries are sorted only when it is loaded. */
	SW_SORT(entries, by_start_then_rule);
	for (size_t i = 0; i < entries.count; i++)
		sw_rows_append(&rows, entries.items[i]);
	free(entries.items);
	return rows;
}

sw_rows sw_read_orc(struct sw_object *object, struct sw_interner *rules)
{
	struct sw_contents header, addresses, entries;
	const struct sw_orc_layout *layout;
	sw_rows rows = { 0 };

	if (object->file.header.e_machine != EM_X86_64 ||
	    !sw_elf_section(&object->file, ".orc_unwind"))
		return rows;
	header = sw_object_read(object, ".orc_header");
	addresses = sw_object_read(object, ".orc_unwind_ip");
	entries = sw_object_read(object, ".orc_unwind");
	layout = sw_orc_layout(header.bytes, header.size, entries.bytes, entries.size);
	if (!layout)
		sw_object_warn(object,
			       "ORC is skipped: .orc_header marks a layout that is not known");
	else if (addresses.size % ADDRESS_SIZE ||
		 addresses.size / ADDRESS_SIZE * SW_ORC_ENTRY_SIZE != entries.size)
		sw_object_warn(object, "ORC is skipped: the sizes of its two sections disagree");
	else
		rows = read_entries(object, rules, layout, addresses, entries.bytes);
	free(header.bytes);
	free(addresses.bytes);
	free(entries.bytes);
	return rows;
}
