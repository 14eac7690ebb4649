/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "pclntab.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1
#define ENTRY_SIZE 8
#define INLINED_CALLS_VALUES 2 /* the runtime's PCDATA_InlTreeIndex */
#define INLINE_TREE_DATA 3     /* and its FUNCDATA_InlTree */
#define NO_OFFSET 0xffffffff
#define TREES_TO_TRY 32

static struct sw_cursor from_offset(struct sw_cursor cursor, sw_u64 offset)
{
	sw_cursor_skip(&cursor, offset);
	return cursor;
}

static sw_u32 u32_at(struct sw_cursor cursor, sw_u64 index, sw_u32 otherwise)
{
	sw_u32 value;

	sw_cursor_skip(&cursor, 4 * index);
	value = sw_cursor_u32(&cursor);
	return cursor.failed ? otherwise : value;
}

/* Null unless a text starts there. */
static const char *text_at(struct sw_cursor texts, sw_u32 offset)
{
	const char *text;

	sw_cursor_skip(&texts, offset);
	text = sw_cursor_string(&texts);
	return texts.failed || !*text || (offset && text[-1]) ? SW_NULL : text;
}

sw_bool sw_go_table_init(struct sw_go_table *table, const void *bytes, sw_size size)
{
	struct sw_cursor *const parts[] = { &table->names, &table->units, &table->files,
					    &table->values, &table->functions };
	struct sw_cursor header = sw_cursor_over(bytes, size);
	const sw_u32 magic = sw_cursor_u32(&header);
	sw_u64 count;

	*table = (struct sw_go_table){ .has_start_lines = magic == MAGIC_OF_1_20 };
	if ((magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20) || sw_cursor_u16(&header))
		return 0;
	table->pc_quantum = sw_cursor_u8(&header);
	table->word_size = sw_cursor_u8(&header);
	if (!table->pc_quantum || (table->word_size != 4 && table->word_size != 8))
		return 0;
	count = sw_cursor_unsigned(&header, table->word_size);
	sw_cursor_skip(&header, table->word_size);
	table->text_start = sw_cursor_unsigned(&header, table->word_size);
	for (unsigned i = 0; i < SW_COUNT(parts); i++) {
		*parts[i] =
			sw_cursor_at(bytes, size, sw_cursor_unsigned(&header, table->word_size));
		if (header.failed || parts[i]->failed || (i && parts[i]->next < parts[i - 1]->next))
			return 0;
		if (i)
			parts[i - 1]->end = parts[i]->next;
	}
	table->function_count = (sw_u32)count;
	return count < sw_cursor_left(&table->functions) / ENTRY_SIZE;
}

static sw_addr start_of(const struct sw_go_table *table, sw_u32 index)
{
	return table->text_start + u32_at(table->functions, 2ULL * index, 0);
}

sw_bool sw_go_function(const struct sw_go_table *table, sw_u32 index,
		       struct sw_go_function *function)
{
	struct sw_cursor record = from_offset(
		table->functions, u32_at(table->functions, 2ULL * index + 1, NO_OFFSET));
	sw_u32 values_count, data_count, tree;

	if (index >= table->function_count)
		return 0;
	*function = (struct sw_go_function){ .start = start_of(table, index),
					     .end = start_of(table, index + 1) };
	sw_cursor_u32(&record);
	function->name = text_at(table->names, sw_cursor_u32(&record));
	sw_cursor_u64(&record);
	function->frame_sizes = sw_cursor_u32(&record);
	function->file_numbers = sw_cursor_u32(&record);
	function->lines = sw_cursor_u32(&record);
	values_count = sw_cursor_u32(&record);
	function->unit = sw_cursor_u32(&record);
	sw_cursor_skip(&record, table->has_start_lines ? 5 : 1);
	function->flags = (sw_u8)sw_cursor_u16(&record);
	data_count = sw_cursor_u8(&record);
	if (values_count > INLINED_CALLS_VALUES && data_count > INLINE_TREE_DATA) {
		function->inlined_calls = u32_at(record, INLINED_CALLS_VALUES, 0);
		tree = u32_at(record, (sw_u64)values_count + INLINE_TREE_DATA, NO_OFFSET);
		function->inline_tree = from_offset(table->function_data, tree);
	}
	return !record.failed && function->name && function->start < function->end;
}

sw_bool sw_go_function_at(const struct sw_go_table *table, sw_addr pc,
			  struct sw_go_function *function)
{
	sw_u32 low = 0, high = table->function_count;

	while (low < high) {
		const sw_u32 middle = low + (high - low) / 2;

		if (start_of(table, middle) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low && sw_go_function(table, low - 1, function) && pc < function->end;
}

struct sw_go_values sw_go_values(const struct sw_go_table *table,
				 const struct sw_go_function *function, sw_u32 which)
{
	return (struct sw_go_values){ .bytes =
					      from_offset(table->values, which ? which : NO_OFFSET),
				      .end = function->start,
				      .limit = function->end,
				      .value = -1,
				      .pc_quantum = table->pc_quantum };
}

/* A run is a change of the value, in zigzag form, and a length. A later change of 0 ends them. */
sw_bool sw_go_next_value(struct sw_go_values *values)
{
	const sw_u32 change = (sw_u32)sw_cursor_uleb(&values->bytes);
	const sw_u64 length = (sw_u64)(sw_u32)sw_cursor_uleb(&values->bytes) * values->pc_quantum;

	if (values->bytes.failed || (!change && values->has_begun) || !length ||
	    length > values->limit - values->end)
		return 0;
	values->has_begun = 1;
	values->value = (sw_s32)((sw_u32)values->value + ((change >> 1) ^ -(change & 1)));
	values->start = values->end;
	values->end += length;
	return 1;
}

sw_s32 sw_go_value_at(const struct sw_go_table *table, const struct sw_go_function *function,
		      sw_u32 which, sw_addr pc)
{
	for (struct sw_go_values values = sw_go_values(table, function, which);
	     sw_go_next_value(&values);)
		if (pc < values.end)
			return values.value;
	return -1;
}

const char *sw_go_file(const struct sw_go_table *table, const struct sw_go_function *function,
		       sw_s32 number)
{
	return number < 0 ? SW_NULL
			  : text_at(table->files,
				    u32_at(table->units, (sw_u64)function->unit + (sw_u32)number,
					   NO_OFFSET));
}

const char *sw_go_leave_inlined_call(const struct sw_go_table *table,
				     const struct sw_go_function *function, sw_addr *pc)
{
	const sw_s32 call = sw_go_value_at(table, function, function->inlined_calls, *pc);
	const sw_u64 name_word =
		table->has_start_lines ? 4ULL * (sw_u32)call + 1 : 5ULL * (sw_u32)call + 3;
	const sw_u32 place = u32_at(function->inline_tree, name_word + 1, NO_OFFSET);
	const char *name;

	if (call < 0 || place >= function->end - function->start)
		return SW_NULL;
	name = text_at(table->names, u32_at(function->inline_tree, name_word, NO_OFFSET));
	/* A call's own caller comes earlier in the tree. */
	if (!name || sw_go_value_at(table, function, function->inlined_calls,
				    function->start + place) >= call)
		return SW_NULL;
	*pc = function->start + place;
	return name;
}

sw_bool sw_go_function_data_fits(const struct sw_go_table *table)
{
	struct sw_go_function function;
	unsigned tried = 0;

	for (sw_u32 i = 0; tried < TREES_TO_TRY && sw_go_function(table, i, &function); i++) {
		struct sw_go_values calls = sw_go_values(table, &function, function.inlined_calls);

		while (calls.value < 0 && sw_go_next_value(&calls))
			;
		if (calls.value >= 0 && !sw_go_leave_inlined_call(table, &function, &calls.start))
			return 0;
		tried += calls.value >= 0;
	}
	return 1;
}
