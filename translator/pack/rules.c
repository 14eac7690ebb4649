/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Packs the rules, and the rows and blocks that lead to them. */
#include "translator/intern_rule.h"
#include "translator/pack/pack.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK_SIZE (1U << SW_BLOCK_BITS)
#define CHAPTER_BLOCKS (1U << SW_CHAPTER_BITS)
/* 16 GiB of code. Without a limit, a small damaged file could ask for any amount of memory. */
#define MAX_BLOCKS (1U << 26)

struct use {
	sw_u32 rule;
	size_t rows;
};

static int commonest_first(const void *left, const void *right)
{
	const struct use *a = left, *b = right;

	return a->rows != b->rows ? SW_COMPARE(b->rows, a->rows) : SW_COMPARE(a->rule, b->rule);
}

/* Rules that differ only in their CFA share one list of locations. */
static void pack_rule(struct sw_packer *packer, const struct sw_rule *rule,
		      struct sw_interner *lists)
{
	struct sw_packed_rule packed = { .cfa = rule->cfa,
					 .kind = rule->kind,
					 .flags = rule->flags,
					 .save_count = rule->save_count };
	struct sw_location list[1 + SW_MAX_REGISTERS] = { rule->return_address };

	if (rule->kind == SW_RULE_FRAME) {
		sw_u32 number;

		memcpy(list + 1, rule->saves, rule->save_count * sizeof(*list));
		number = sw_intern(lists, list, (1U + rule->save_count) * sizeof(*list));
		packed.locations = (sw_u32)(lists->items[number].offset / sizeof(*list));
	}
	sw_pack(packer, SW_PART_RULES, &packed, 1);
}

/* Packs the rules that rows use, and returns the index in the table of each interned rule. */
static sw_u32 *pack_used_rules(struct sw_packer *packer, const sw_rows *rows,
			       const struct sw_interner *rules)
{
	size_t count = rules->count;
	struct use *uses = sw_calloc(count, sizeof(*uses));
	sw_u32 *indexes = sw_calloc(count, sizeof(*indexes));
	struct sw_interner lists = { 0 };
	struct sw_rule rule;

	for (sw_u32 i = 0; i < count; i++)
		uses[i].rule = i;
	for (size_t i = 0; i < rows->count; i++)
		uses[rows->items[i].value].rows++;
	sw_qsort(uses, count, sizeof(*uses), commonest_first);
	for (sw_u32 i = 0; i < count && uses[i].rows; i++) {
		indexes[uses[i].rule] = i;
		sw_interned_rule(rules, uses[i].rule, &rule);
		pack_rule(packer, &rule, &lists);
	}
	sw_pack_interned(packer, SW_PART_LOCATIONS, &lists);
	sw_interner_deinit(&lists);
	free(uses);
	return indexes;
}

/* Starts a block at the row that comes next. */
static void pack_block(struct sw_packer *packer)
{
	sw_u32 row = sw_packed_count(packer, SW_PART_ROW_KEYS), chapter_row;
	sw_u32 block = sw_packed_count(packer, SW_PART_BLOCKS);
	sw_u16 in_chapter;

	if (block % CHAPTER_BLOCKS == 0)
		sw_pack(packer, SW_PART_CHAPTERS, &row, 1);
	memcpy(&chapter_row,
	       packer->parts[SW_PART_CHAPTERS].items + block / CHAPTER_BLOCKS * sizeof(row),
	       sizeof(row));
	in_chapter = (sw_u16)(row - chapter_row);
	sw_pack(packer, SW_PART_BLOCKS, &in_chapter, 1);
}

static void pack_row(struct sw_packer *packer, sw_u8 key, sw_u32 rule)
{
	if (rule >= SW_RARE_RULE) {
		struct sw_rare_row rare = { sw_packed_count(packer, SW_PART_ROW_KEYS), rule };

		sw_pack(packer, SW_PART_RARE_ROWS, &rare, 1);
		rule = SW_RARE_RULE;
	}
	*SW_PUSH(packer->parts[SW_PART_ROW_KEYS]) = key;
	*SW_PUSH(packer->parts[SW_PART_ROW_RULES]) = (sw_u8)rule;
}

/* The last row only marks where rules end, which `ruled` records. */
static bool pack_span(struct sw_packer *packer, struct sw_span *span, const struct sw_slice *slice,
		      const sw_u32 *indexes)
{
	struct sw_row row = sw_slice_row(slice, 0);
	sw_u64 end = sw_slice_row(slice, slice->count - 1).start;
	size_t next = 1;

	span->ruled = (struct sw_extent){ (sw_u32)row.start, (sw_u32)(end - row.start) };
	span->first_block = sw_packed_count(packer, SW_PART_BLOCKS);
	if (span->first_block + span->ruled.count / BLOCK_SIZE > MAX_BLOCKS)
		return false;
	for (sw_u64 block = span->ruled.first; block < end; block += BLOCK_SIZE) {
		pack_block(packer);
		for (; row.start < end && row.start < block + BLOCK_SIZE;
		     row = sw_slice_row(slice, next++))
			pack_row(packer, (sw_u8)(row.start - block), indexes[row.value]);
	}
	return true;
}

const char *sw_pack_rules(struct sw_packer *packer, const sw_rows *rows,
			  const struct sw_interner *rules)
{
	sw_u32 *indexes = pack_used_rules(packer, rows, rules);
	bool fits = true;

	for (size_t i = 0; fits && i < packer->span_count; i++) {
		struct sw_slice inside = sw_slice_of(rows, &packer->spans[i]);

		if (inside.count)
			fits = pack_span(packer, &packer->spans[i], &inside, indexes);
	}
	/* A block's rows end where the next block's start. */
	pack_block(packer);
	free(indexes);
	return fits ? NULL : "it has more code than a table can cover";
}
