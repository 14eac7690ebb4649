/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds spans and rules in a verified table. */
#include "table.h"

SW_API const struct sw_span *sw_table_span_at(const struct sw_table *table, sw_addr address)
{
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_SPANS); i++)
		if (address - table->spans[i].address < table->spans[i].size)
			return &table->spans[i];
	return SW_NULL;
}

SW_API const struct sw_span *sw_table_code_span(const struct sw_table *table, sw_u64 file_offset,
						sw_u64 size)
{
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_SPANS); i++) {
		const struct sw_span *span = &table->spans[i];

		if ((span->flags & SW_SPAN_EXECUTABLE) &&
		    (file_offset - span->file_offset < span->size ||
		     span->file_offset - file_offset < size))
			return span;
	}
	return SW_NULL;
}

static sw_u32 sw_table_rare_rule(const struct sw_table *table, sw_u32 row)
{
	sw_u32 low = 0, high = sw_table_count(table, SW_PART_RARE_ROWS);

	while (high - low > 1) {
		sw_u32 middle = low + (high - low) / 2;

		if (table->rare_rows[middle].row <= row)
			low = middle;
		else
			high = middle;
	}
	return table->rare_rows[low].rule;
}

SW_API void sw_table_row_rule(const struct sw_table *table, sw_u32 row, struct sw_rule *rule)
{
	sw_u32 index = table->row_rules[row];
	const struct sw_packed_rule *packed;
	const struct sw_location *locations;

	if (index == SW_RARE_RULE)
		index = sw_table_rare_rule(table, row);
	packed = &table->rules[index];
	if (packed->kind != SW_RULE_FRAME) {
		sw_rule_init(rule, (enum sw_rule_kind)packed->kind);
		return;
	}
	locations = &table->locations[packed->locations];
	rule->kind = packed->kind;
	rule->flags = packed->flags;
	rule->save_count = packed->save_count;
	rule->cfa = packed->cfa;
	rule->return_address = locations[0];
	for (unsigned i = 0; i < packed->save_count; i++)
		rule->saves[i] = locations[i + 1];
}

SW_API void sw_table_rule(const struct sw_table *table, const struct sw_span *span, sw_u64 offset,
			  struct sw_rule *rule)
{
	sw_u64 ruled = offset - span->ruled.first;
	sw_u32 block, low, high;

	if (ruled >= span->ruled.count) {
		sw_rule_init(rule, SW_RULE_NONE);
		return;
	}
	block = span->first_block + (sw_u32)(ruled >> SW_BLOCK_BITS);
	low = sw_table_block_row(table, block);
	high = sw_table_block_row(table, block + 1);
	while (low < high) {
		sw_u32 middle = low + (high - low) / 2;

		if (table->row_keys[middle] <= (sw_u8)ruled)
			low = middle + 1;
		else
			high = middle;
	}
	/* If no row of this block starts early enough, an earlier block's last row still holds. */
	sw_table_row_rule(table, low - 1, rule);
}

SW_API enum sw_maker sw_table_maker(const struct sw_table *table, const struct sw_span *code,
				    sw_addr code_start, sw_addr *flag)
{
	*flag = 0;
	if (table->header->flags & SW_TABLE_IS_V8)
		return SW_MAKER_V8;
	if (!(table->header->flags & SW_TABLE_IS_HOTSPOT))
		return SW_MAKER_OTHER;
	for (const struct sw_span *span = table->spans;
	     span < table->spans + sw_table_count(table, SW_PART_SPANS); span++)
		if (span->anchor_name)
			*flag = code_start - code->address + span->address + span->anchor_offset;
	return *flag ? SW_MAKER_HOTSPOT : SW_MAKER_UNKNOWN;
}
