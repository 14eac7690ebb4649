/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Turns the rows of one SFrame function into rules. */
#include "sframe.h"

#define SW_SFRAME_PLT_PERIOD 16
/* A few bytes can describe a pattern that repeats for gigabytes; spell out no more than this. */
#define SW_SFRAME_MAX_REPEATED_ROWS 1024

enum sw_sframe_type { SW_SFRAME_DEFAULT, SW_SFRAME_FLEXIBLE, SW_SFRAME_TYPES };
enum sw_sframe_row_info { SW_SFRAME_FROM_SP = 1, SW_SFRAME_SIGNED = 0x80 };
enum sw_sframe_control { SW_SFRAME_REGISTER = 1, SW_SFRAME_LOAD = 2, SW_SFRAME_NUMBER_SHIFT = 3 };

/* A row as stored. */
struct sw_sframe_row {
	struct sw_cursor words;
	sw_u32 offset; /* in the function, or in the period */
	sw_u8 info;
	sw_u8 word_size;
};

static void sw_sframe_read_row(const struct sw_sframe_function *function, struct sw_cursor *cursor,
			       struct sw_sframe_row *row)
{
	row->offset = (sw_u32)sw_cursor_unsigned(cursor, function->address_size);
	row->info = sw_cursor_u8(cursor);
	row->word_size = (sw_u8)(1U << (row->info >> 5 & 3));
	if (row->word_size > 4)
		sw_cursor_fail(cursor);
	row->words = sw_cursor_take(cursor, (sw_u64)(row->info >> 1 & 15) * row->word_size);
}

static sw_s32 sw_sframe_word(struct sw_sframe_row *row)
{
	return (sw_s32)sw_cursor_signed(&row->words, row->word_size);
}

/* These leave *location alone if the row says nothing of it. */
static void sw_sframe_default_location(struct sw_sframe_row *row, struct sw_location *location)
{
	if (sw_cursor_left(&row->words))
		*location = sw_at_cfa(location->target, sw_sframe_word(row));
}

static void sw_sframe_flexible_location(const struct sw_cpu *cpu, struct sw_sframe_row *row,
					struct sw_location *location)
{
	static const sw_u8 kinds[] = { SW_LOCATION_CFA_PLUS, SW_LOCATION_REGISTER_PLUS,
				       SW_LOCATION_AT_CFA, SW_LOCATION_AT_REGISTER };
	sw_u64 control, base;

	if (!sw_cursor_left(&row->words))
		return;
	control = sw_cursor_unsigned(&row->words, row->word_size);
	if (!control)
		return;
	base = control & SW_SFRAME_REGISTER ? control >> SW_SFRAME_NUMBER_SHIFT : 0;
	location->kind = kinds[control & (SW_SFRAME_REGISTER | SW_SFRAME_LOAD)];
	location->base = (sw_u8)base;
	location->offset = sw_sframe_word(row);
	if (base >= cpu->register_count)
		sw_cursor_fail(&row->words);
}

static void sw_sframe_flexible_cfa(const struct sw_cpu *cpu, struct sw_sframe_row *row,
				   struct sw_cfa *cfa)
{
	struct sw_location location = { 0 };

	sw_sframe_flexible_location(cpu, row, &location);
	if (location.kind != SW_LOCATION_REGISTER_PLUS && location.kind != SW_LOCATION_AT_REGISTER)
		sw_cursor_fail(&row->words);
	cfa->kind = location.kind == SW_LOCATION_AT_REGISTER ? SW_CFA_LOAD : SW_CFA_REGISTER;
	cfa->base = location.base;
	cfa->offset = location.offset;
}

static void sw_sframe_rule(const struct sw_sframe_rows *rows, struct sw_sframe_row *row,
			   struct sw_rule *rule)
{
	const struct sw_sframe *sframe = rows->sframe;
	const struct sw_cpu *cpu = sframe->cpu;
	struct sw_location *fp = &rule->saves[0];

	if (!sw_cursor_left(&row->words)) {
		sw_rule_init(rule, sframe->version > 1 ? SW_RULE_END : SW_RULE_UNSUPPORTED);
		return;
	}
	cpu->entry_rule(cpu, rule);
	rule->flags = (sw_u8)(SW_RULE_FP_ONLY |
			      (row->info & SW_SFRAME_SIGNED ? SW_RULE_SIGNED_RETURN : 0) |
			      (rows->function->is_signal_frame ? SW_RULE_INTERRUPT : 0));
	if (sframe->fixed_return_offset)
		rule->return_address = sw_at_cfa(0, sframe->fixed_return_offset);
	*fp = sframe->fixed_fp_offset ? sw_at_cfa(cpu->fp, sframe->fixed_fp_offset)
				      : (struct sw_location){ .target = cpu->fp };
	if (rows->function->type == SW_SFRAME_FLEXIBLE) {
		sw_sframe_flexible_cfa(cpu, row, &rule->cfa);
		sw_sframe_flexible_location(cpu, row, &rule->return_address);
		sw_sframe_flexible_location(cpu, row, fp);
	} else {
		rule->cfa.base = row->info & SW_SFRAME_FROM_SP ? cpu->sp : cpu->fp;
		rule->cfa.offset = sw_sframe_word(row);
		if (rule->return_address.kind != SW_LOCATION_AT_CFA)
			sw_sframe_default_location(row, &rule->return_address);
		sw_sframe_default_location(row, fp);
	}
	rule->save_count = fp->kind != SW_LOCATION_UNDEFINED;
	if (row->words.failed || sw_cursor_left(&row->words))
		sw_rule_init(rule, SW_RULE_UNSUPPORTED);
}

static sw_bool sw_sframe_is_bare(const struct sw_sframe_row *row)
{
	return (row->info & (SW_SFRAME_FROM_SP | SW_SFRAME_SIGNED)) == SW_SFRAME_FROM_SP &&
	       sw_cursor_left(&row->words) == row->word_size;
}

/* Makes one rule of a repeating pattern, if it has one row or is a PLT, whose stubs push a word. */
static sw_bool sw_sframe_fold_pattern(const struct sw_sframe_rows *rows, struct sw_rule *rule)
{
	const struct sw_sframe_function *function = rows->function;
	struct sw_cursor cursor = function->rows;
	struct sw_sframe_row row;
	sw_bool is_bare;

	sw_sframe_read_row(function, &cursor, &row);
	if (cursor.failed || row.offset || function->row_count > 2)
		return 0;
	is_bare =
		function->type == SW_SFRAME_DEFAULT && row.word_size < 4 && sw_sframe_is_bare(&row);
	sw_sframe_rule(rows, &row, rule);
	if (function->row_count == 1)
		return 1;
	sw_sframe_read_row(function, &cursor, &row);
	if (cursor.failed || !is_bare || !sw_sframe_is_bare(&row) || row.word_size == 4 ||
	    function->period != SW_SFRAME_PLT_PERIOD || function->start % SW_SFRAME_PLT_PERIOD ||
	    row.offset >= SW_SFRAME_PLT_PERIOD)
		return 0;
	rule->cfa.kind = SW_CFA_PLT;
	rule->cfa.argument = (sw_u8)row.offset;
	rule->cfa.addend = sw_sframe_word(&row) - rule->cfa.offset;
	return 1;
}

/* Gives the rule of a function that has only one. */
static sw_bool sw_sframe_sole_rule(const struct sw_sframe_rows *rows, struct sw_rule *rule)
{
	const struct sw_sframe_function *function = rows->function;

	sw_rule_init(rule, SW_RULE_UNSUPPORTED);
	if (function->type >= SW_SFRAME_TYPES)
		return 1;
	if (!function->row_count) {
		sw_bool is_outermost = rows->sframe->version >= 3 && !function->is_signal_frame &&
				       function->type == SW_SFRAME_DEFAULT;

		sw_rule_init(rule, is_outermost ? SW_RULE_END : SW_RULE_NONE);
		return 1;
	}
	if (!function->period)
		return 0;
	if (sw_sframe_fold_pattern(rows, rule))
		return 1;
	sw_rule_init(rule, SW_RULE_UNSUPPORTED);
	return ((sw_u64)function->size / function->period + 1) * function->row_count >
	       SW_SFRAME_MAX_REPEATED_ROWS;
}

/* Finds the rule at rows->done, and returns the offset in the function where it ends. */
static sw_u64 sw_sframe_advance(struct sw_sframe_rows *rows, struct sw_rule *rule)
{
	const struct sw_sframe_function *function = rows->function;
	sw_u32 length = function->period ? function->period : function->size;
	sw_u32 offset = rows->done % length, end = length;

	if (!offset) {
		rows->cursor = function->rows;
		rows->index = 0;
		sw_rule_init(rule, SW_RULE_NONE);
	}
	for (; rows->index < function->row_count; rows->index++) {
		struct sw_cursor next = rows->cursor;
		struct sw_sframe_row row;

		sw_sframe_read_row(function, &next, &row);
		if (next.failed || row.offset < offset) {
			rows->fault = next.failed ? "damaged row" : "rows out of order";
			break;
		}
		if (row.offset > offset) {
			end = row.offset < length ? row.offset : length;
			break;
		}
		sw_sframe_rule(rows, &row, rule);
		rows->cursor = next;
	}
	return (sw_u64)rows->done - offset + end;
}

SW_API void sw_sframe_rows_init(struct sw_sframe_rows *rows, const struct sw_sframe *sframe,
				const struct sw_sframe_function *function)
{
	*rows = (struct sw_sframe_rows){ .sframe = sframe, .function = function };
	if (function->rows.failed)
		rows->fault = "damaged function entry";
}

SW_API sw_bool sw_sframe_next_row(struct sw_sframe_rows *rows, struct sw_rule *rule)
{
	sw_u64 size = rows->function->size, end = size;

	if (rows->fault || rows->done == size)
		return 0;
	if (rows->done || !sw_sframe_sole_rule(rows, rule))
		end = sw_sframe_advance(rows, rule);
	rows->start = rows->function->start + rows->done;
	rows->size = (end < size ? end : size) - rows->done;
	rows->done += (sw_u32)rows->size;
	return !rows->fault;
}
