/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/package_index.h"

#include "objfile/memory_elf.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* The columns that are needed. In GNU's index, 8 is not the ranges. */
enum { INFO = 1, ABBREV = 3, STR_OFFSETS = 6, RNGLISTS = 8 };
#define MAX_COLUMNS 16

typedef SW_VECTOR(char) text;

bool sw_package_index_init(struct sw_package_index *index, Elf *elf)
{
	struct sw_contents contents = sw_libelf_section(elf, ".debug_cu_index");
	struct sw_cursor cursor = sw_cursor_over(contents.bytes, contents.size);
	sw_u64 table_size;

	index->elf = elf;
	index->version = sw_cursor_u32(&cursor);
	index->column_count = sw_cursor_u32(&cursor);
	if (index->column_count > MAX_COLUMNS)
		return false;
	table_size = 4ULL * index->column_count * sw_cursor_u32(&cursor);
	index->slot_count = sw_cursor_u32(&cursor);
	index->ids = sw_cursor_take(&cursor, 8ULL * index->slot_count);
	index->rows = sw_cursor_take(&cursor, 4ULL * index->slot_count);
	index->columns = sw_cursor_take(&cursor, 4ULL * index->column_count);
	index->offsets = sw_cursor_take(&cursor, table_size);
	index->sizes = sw_cursor_take(&cursor, table_size);
	return !cursor.failed && (index->version == 2 || index->version == 5);
}

/* 0 past the end. */
static sw_u64 element(struct sw_cursor array, sw_u64 number, unsigned size)
{
	sw_cursor_skip(&array, number * size);
	return sw_cursor_unsigned(&array, size);
}

/* Rows count from 1. */
static sw_u64 find_row(const struct sw_package_index *index, uint64_t id)
{
	sw_u64 mask = index->slot_count - 1, slot = id & mask, step = (id >> 32 & mask) | 1;

	for (sw_u32 tries = 0; tries < index->slot_count; tries++, slot = (slot + step) & mask) {
		sw_u64 row = element(index->rows, slot, 4);

		if (!row || element(index->ids, slot, 8) == id)
			return row;
	}
	return 0;
}

static struct sw_named_section part_of(const struct sw_package_index *index, sw_u64 row,
				       unsigned kind, const char *name)
{
	struct sw_contents whole = sw_libelf_section(index->elf, name);

	for (sw_u32 column = 0; column < index->column_count; column++) {
		sw_u64 cell = (row - 1) * index->column_count + column;
		sw_u64 offset = element(index->offsets, cell, 4),
		       size = element(index->sizes, cell, 4);

		if (element(index->columns, column, 4) == kind && size &&
		    offset + size <= whole.size)
			return (struct sw_named_section){ name, whole.bytes + offset,
							  (size_t)size };
	}
	return (struct sw_named_section){ .name = name };
}

/* Gives the unit only the strings that it uses, and points `offsets`, a copy, at them. */
static text take_strings(const struct sw_package_index *index, struct sw_named_section *offsets)
{
	struct sw_contents all = sw_libelf_section(index->elf, ".debug_str.dwo");
	struct sw_cursor cursor = sw_cursor_over(offsets->bytes, offsets->size);
	unsigned size = 4;
	text strings = { 0 };

	if (index->version == 5) {
		cursor = sw_cursor_dwarf_unit(&cursor, &size);
		sw_cursor_skip(&cursor, 4); /* the version, and padding */
	}
	/* Sound offsets are all different, so the unit cannot need more than there is. */
	while (sw_cursor_left(&cursor) >= size && strings.count <= all.size) {
		char *field =
			(char *)offsets->bytes + (cursor.next - (const sw_u8 *)offsets->bytes);
		struct sw_cursor source =
			sw_cursor_at(all.bytes, all.size, sw_cursor_unsigned(&cursor, size));
		const char *string = sw_cursor_string(&source);
		size_t length = strlen(string) + 1;
		sw_u64 offset = strings.count;

		memcpy(field, &offset, size);
		memcpy(SW_EXTEND(strings, length), string, length);
	}
	return strings;
}

static int write_unit(const struct sw_package_index *index, sw_u64 row,
		      struct sw_named_section offsets, text strings)
{
	const struct sw_named_section sections[] = {
		part_of(index, row, INFO, ".debug_info.dwo"),
		part_of(index, row, ABBREV, ".debug_abbrev.dwo"),
		part_of(index, row, RNGLISTS, ".debug_rnglists.dwo"),
		offsets,
		{ ".debug_str.dwo", strings.items, strings.count },
	};

	return sw_memory_elf(index->elf, sections, SW_COUNT(sections));
}

int sw_package_extract(const struct sw_package_index *index, uint64_t id)
{
	sw_u64 row = find_row(index, id);
	struct sw_named_section offsets;
	text strings;
	int fd;

	if (!row)
		return -1;
	offsets = part_of(index, row, STR_OFFSETS, ".debug_str_offsets.dwo");
	offsets.bytes = offsets.size ? sw_duplicate(offsets.bytes, offsets.size) : NULL;
	strings = take_strings(index, &offsets);
	fd = write_unit(index, row, offsets, strings);
	free(strings.items);
	free(offsets.bytes);
	return fd;
}
