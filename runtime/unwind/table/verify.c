/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Checks every index that a look-up follows. The order of keys is left unchecked: a table that
 * lies about it gives wrong answers, as one with wrong rules does, but every search still ends.
 */
#include "table.h"
#include "../cpu/machines.h"

/* Look-ups scan the spans, so their number bounds the time that a probe spends there. */
#define SW_MAX_SPANS 4096

SW_API sw_u32 sw_table_element_size(enum sw_part part)
{
	static const sw_u8 sizes[SW_PARTS] = {
		[SW_PART_SPANS] = sizeof(struct sw_span),
		[SW_PART_CHAPTERS] = sizeof(sw_u32),
		[SW_PART_BLOCKS] = sizeof(sw_u16),
		[SW_PART_ROW_KEYS] = 1,
		[SW_PART_ROW_RULES] = 1,
		[SW_PART_RARE_ROWS] = sizeof(struct sw_rare_row),
		[SW_PART_RULES] = sizeof(struct sw_packed_rule),
		[SW_PART_LOCATIONS] = sizeof(struct sw_location),
		[SW_PART_SYMBOLS] = sizeof(struct sw_symbol),
		[SW_PART_LINE_GROUPS] = sizeof(struct sw_line_group),
		[SW_PART_LINE_BYTES] = 1,
		[SW_PART_FILES] = sizeof(sw_u32),
		[SW_PART_STRINGS] = 1,
	};

	return sizes[part];
}

static const char *sw_verify_header(const struct sw_table_header *header, sw_size size)
{
	if ((sw_size)header % sizeof(sw_u64))
		return "the table is not 8-byte aligned";
	if (size < sizeof(header->magic) || header->magic != SW_TABLE_MAGIC)
		return "not a Stapwind table";
	if (size < sizeof(*header))
		return "the table is truncated";
	if (header->version != SW_TABLE_VERSION)
		return "unknown table version";
	if (header->size > size || header->size < sizeof(*header))
		return "the table is truncated";
	if (!sw_cpu_for_machine(header->elf_machine))
		return "the table is for an unsupported CPU";
	if (header->object_kind >= SW_OBJECT_KINDS || header->id_kind >= SW_ID_KINDS ||
	    header->id_size > SW_MAX_ID_SIZE)
		return "the table's header is damaged";
	for (unsigned part = 0; part < SW_PARTS; part++) {
		struct sw_extent extent = header->parts[part];
		sw_u64 bytes = (sw_u64)extent.count * sw_table_element_size((enum sw_part)part);

		if (extent.first % sizeof(sw_u64) || extent.first + bytes > header->size)
			return "a part lies outside the table";
	}
	return SW_NULL;
}

static const void *sw_part_start(const struct sw_table_header *header, enum sw_part part)
{
	return (const sw_u8 *)header + header->parts[part].first;
}

static sw_bool sw_within(const struct sw_table *table, enum sw_part part, sw_u64 first,
			 sw_u64 count)
{
	return first + count <= sw_table_count(table, part);
}

static sw_bool sw_is_string(const struct sw_table *table, sw_u32 offset)
{
	return sw_within(table, SW_PART_STRINGS, offset, 1);
}

static sw_bool sw_rules_are_sound(const struct sw_table *table)
{
	unsigned registers = table->cpu->register_count;

	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_LOCATIONS); i++) {
		const struct sw_location *location = &table->locations[i];

		if (location->kind >= SW_LOCATION_KINDS || location->base >= registers ||
		    location->target >= registers)
			return 0;
	}
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_RULES); i++) {
		const struct sw_packed_rule *rule = &table->rules[i];

		if (rule->kind >= SW_RULE_KINDS || (rule->flags & ~SW_RULE_FLAGS))
			return 0;
		if (rule->kind == SW_RULE_FRAME &&
		    (rule->cfa.kind >= SW_CFA_KINDS || rule->cfa.base >= registers ||
		     rule->cfa.index >= registers || rule->save_count > SW_MAX_REGISTERS ||
		     !sw_within(table, SW_PART_LOCATIONS, rule->locations, rule->save_count + 1U)))
			return 0;
	}
	return 1;
}

static sw_bool sw_rows_are_sound(const struct sw_table *table)
{
	sw_u32 rows = sw_table_count(table, SW_PART_ROW_KEYS);
	sw_u32 rules = sw_table_count(table, SW_PART_RULES);
	sw_u32 rare_rows = sw_table_count(table, SW_PART_RARE_ROWS);

	if (rows != sw_table_count(table, SW_PART_ROW_RULES))
		return 0;
	for (sw_u32 row = 0; row < rows; row++) {
		sw_u8 rule = table->row_rules[row];

		if (rule == SW_RARE_RULE ? !rare_rows : rule >= rules)
			return 0;
	}
	for (sw_u32 i = 0; i < rare_rows; i++)
		if (table->rare_rows[i].rule >= rules)
			return 0;
	return 1;
}

static sw_bool sw_blocks_are_sound(const struct sw_table *table)
{
	sw_u64 previous = 0;

	for (sw_u32 block = 0; block < sw_table_count(table, SW_PART_BLOCKS); block++) {
		sw_u32 chapter = block >> SW_CHAPTER_BITS;
		sw_u64 row;

		if (!sw_within(table, SW_PART_CHAPTERS, chapter, 1))
			return 0;
		row = (sw_u64)table->chapters[chapter] + table->blocks[block];
		if (row < previous || !sw_within(table, SW_PART_ROW_KEYS, row, 0))
			return 0;
		previous = row;
	}
	return 1;
}

static sw_bool sw_span_is_sound(const struct sw_table *table, const struct sw_span *span)
{
	sw_u32 first_row, blocks;

	if (!sw_is_string(table, span->name) || !sw_is_string(table, span->anchor_name) ||
	    !sw_within(table, SW_PART_SYMBOLS, span->symbols.first, span->symbols.count) ||
	    !sw_within(table, SW_PART_LINE_GROUPS, span->line_groups.first,
		       span->line_groups.count))
		return 0;
	if (!span->ruled.count)
		return 1;
	blocks = ((span->ruled.count - 1) >> SW_BLOCK_BITS) + 1;
	if (!sw_within(table, SW_PART_BLOCKS, span->first_block, blocks + 1ULL))
		return 0;
	/* One row, at key 0, must come before every offset, however the later keys are ordered. */
	first_row = sw_table_block_row(table, span->first_block);
	return first_row < sw_table_block_row(table, span->first_block + 1) &&
	       table->row_keys[first_row] == 0;
}

static sw_bool sw_names_are_sound(const struct sw_table *table)
{
	sw_u32 strings = sw_table_count(table, SW_PART_STRINGS);

	if (!strings || table->strings[0] || table->strings[strings - 1])
		return 0;
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_SYMBOLS); i++)
		if (!sw_is_string(table, table->symbols[i].name))
			return 0;
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_FILES); i++)
		if (!sw_is_string(table, table->files[i]))
			return 0;
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_LINE_GROUPS); i++)
		if (!sw_within(table, SW_PART_LINE_BYTES, table->line_groups[i].bytes, 0))
			return 0;
	return 1;
}

SW_API const char *sw_table_init(struct sw_table *table, const void *bytes, sw_size size)
{
	const struct sw_table_header *header = bytes;
	const char *fault = sw_verify_header(header, size);

	if (fault)
		return fault;
	*table = (struct sw_table){
		.header = header,
		.cpu = sw_cpu_for_machine(header->elf_machine),
		.spans = sw_part_start(header, SW_PART_SPANS),
		.chapters = sw_part_start(header, SW_PART_CHAPTERS),
		.blocks = sw_part_start(header, SW_PART_BLOCKS),
		.row_keys = sw_part_start(header, SW_PART_ROW_KEYS),
		.row_rules = sw_part_start(header, SW_PART_ROW_RULES),
		.rare_rows = sw_part_start(header, SW_PART_RARE_ROWS),
		.rules = sw_part_start(header, SW_PART_RULES),
		.locations = sw_part_start(header, SW_PART_LOCATIONS),
		.symbols = sw_part_start(header, SW_PART_SYMBOLS),
		.line_groups = sw_part_start(header, SW_PART_LINE_GROUPS),
		.line_bytes = sw_part_start(header, SW_PART_LINE_BYTES),
		.files = sw_part_start(header, SW_PART_FILES),
		.strings = sw_part_start(header, SW_PART_STRINGS),
	};
	if (!sw_rules_are_sound(table))
		return "the table has a malformed rule";
	if (!sw_rows_are_sound(table) || !sw_blocks_are_sound(table))
		return "the table's rows are damaged";
	if (!sw_names_are_sound(table))
		return "the table's names are damaged";
	if (sw_table_count(table, SW_PART_SPANS) > SW_MAX_SPANS)
		return "the table has too many spans";
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_SPANS); i++)
		if (!sw_span_is_sound(table, &table->spans[i]))
			return "the table has a malformed span";
	return SW_NULL;
}
