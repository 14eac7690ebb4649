/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Matches DWARF expressions against the closed forms of rule.h; none is ever evaluated. Each
 * sw_accept_ function consumes what it names and returns true, or leaves the cursor alone.
 */
#include "cfi_private.h"

enum sw_dwarf_operation {
	SW_OP_DEREF = 0x06,
	SW_OP_CONST1U = 0x08,
	SW_OP_CONST8S = 0x0f,
	SW_OP_CONSTU = 0x10,
	SW_OP_CONSTS = 0x11,
	SW_OP_DROP = 0x13,
	SW_OP_AND = 0x1a,
	SW_OP_MINUS = 0x1c,
	SW_OP_MUL = 0x1e,
	SW_OP_PLUS = 0x22,
	SW_OP_PLUS_UCONST = 0x23,
	SW_OP_SHL = 0x24,
	SW_OP_GE = 0x2a,
	SW_OP_LIT0 = 0x30,
	SW_OP_LIT31 = 0x4f,
	SW_OP_BREG0 = 0x70,
	SW_OP_BREG31 = 0x8f,
	SW_OP_BREGX = 0x92
};

static sw_bool sw_accept(struct sw_cursor *cursor, unsigned operation)
{
	return sw_cursor_left(cursor) && *cursor->next == operation && sw_cursor_skip(cursor, 1);
}

static sw_bool sw_accept_constant(struct sw_cursor *cursor, sw_u64 *value)
{
	unsigned operation = sw_cursor_left(cursor) ? *cursor->next : 0;

	if (operation >= SW_OP_LIT0 && operation <= SW_OP_LIT31) {
		*value = sw_cursor_u8(cursor) - (unsigned)SW_OP_LIT0;
	} else if (sw_accept(cursor, SW_OP_CONSTU) || sw_accept(cursor, SW_OP_CONSTS)) {
		*value = sw_cursor_leb128(cursor, operation == SW_OP_CONSTS);
	} else if (operation >= SW_OP_CONST1U && operation <= SW_OP_CONST8S) {
		unsigned size = 1U << (sw_cursor_u8(cursor) - SW_OP_CONST1U) / 2 % 4;

		*value = operation & 1 ? (sw_u64)sw_cursor_signed(cursor, size)
				       : sw_cursor_unsigned(cursor, size);
	} else {
		return 0;
	}
	return 1;
}

/* Consumes any run of constants added or subtracted. A sum that is too large fails the cursor. */
static sw_s32 sw_sum_constants(struct sw_cursor *cursor, sw_u64 sum)
{
	for (;;) {
		const sw_u8 *start = cursor->next;
		sw_u64 value;

		if (sw_accept(cursor, SW_OP_PLUS_UCONST)) {
			sum += sw_cursor_uleb(cursor);
		} else if (!sw_accept_constant(cursor, &value) || cursor->failed) {
			break;
		} else if (sw_accept(cursor, SW_OP_PLUS)) {
			sum += value;
		} else if (sw_accept(cursor, SW_OP_MINUS)) {
			sum -= value;
		} else {
			cursor->next = start;
			break;
		}
	}
	if (!sw_fits_s32((sw_s64)sum))
		sw_cursor_fail(cursor);
	return (sw_s32)sum;
}

/* A register plus constants. One that the walk does not track fails the cursor. */
static sw_bool sw_accept_register(const struct sw_cpu *cpu, struct sw_cursor *cursor, sw_u8 *base,
				  sw_s32 *offset)
{
	sw_u64 number, first;

	if (sw_accept(cursor, SW_OP_BREGX))
		number = sw_cursor_uleb(cursor);
	else if (sw_cursor_left(cursor) && *cursor->next >= SW_OP_BREG0 &&
		 *cursor->next <= SW_OP_BREG31)
		number = sw_cursor_u8(cursor) - (unsigned)SW_OP_BREG0;
	else
		return 0;
	first = (sw_u64)sw_cursor_sleb(cursor);
	*offset = sw_sum_constants(cursor, first);
	*base = (sw_u8)number;
	if (number >= cpu->register_count)
		sw_cursor_fail(cursor);
	return 1;
}

/* A constant of at most `limit`, then an operation on it. Anything else fails the cursor. */
static sw_u8 sw_expect_operation(struct sw_cursor *cursor, unsigned operation, sw_u8 limit)
{
	sw_u64 value;

	if (sw_accept_constant(cursor, &value) && value <= limit && sw_accept(cursor, operation))
		return (sw_u8)value;
	sw_cursor_fail(cursor);
	return 0;
}

/* What follows the pc in a linker's rule for the PLT: ((pc & 15) >= n) << m, added. */
static sw_bool sw_match_plt(struct sw_cursor *cursor, struct sw_cfa *cfa)
{
	if (sw_expect_operation(cursor, SW_OP_AND, 15) != 15)
		return 0;
	cfa->kind = SW_CFA_PLT;
	cfa->argument = sw_expect_operation(cursor, SW_OP_GE, 16);
	cfa->addend = 1 << sw_expect_operation(cursor, SW_OP_SHL, 4);
	return sw_accept(cursor, SW_OP_PLUS);
}

SW_API sw_bool sw_cfi_match_cfa(const struct sw_cpu *cpu, const sw_u8 *expression, sw_size size,
				struct sw_cfa *cfa)
{
	struct sw_cursor cursor = sw_cursor_over(expression, size);
	sw_s32 index_offset;
	sw_u8 index;

	*cfa = (struct sw_cfa){ .kind = SW_CFA_REGISTER };
	if (!sw_accept_register(cpu, &cursor, &cfa->base, &cfa->offset) ||
	    cfa->base == cpu->return_column)
		return 0;
	if (sw_accept_register(cpu, &cursor, &index, &index_offset)) {
		if (index_offset)
			return 0;
		if (index == cpu->return_column)
			return sw_match_plt(&cursor, cfa) && !sw_cursor_left(&cursor);
		cfa->kind = SW_CFA_INDEXED_LOAD;
		cfa->index = index;
		cfa->argument = sw_expect_operation(&cursor, SW_OP_MUL, 255);
		if (!sw_accept(&cursor, SW_OP_PLUS) || !sw_accept(&cursor, SW_OP_DEREF))
			return 0;
	} else if (sw_accept(&cursor, SW_OP_DEREF)) {
		cfa->kind = SW_CFA_LOAD;
	}
	cfa->addend = sw_sum_constants(&cursor, 0);
	return !cursor.failed && !sw_cursor_left(&cursor);
}

SW_API struct sw_location sw_cfi_match_location(const struct sw_cpu *cpu, const sw_u8 *expression,
						sw_size size, sw_bool is_value)
{
	struct sw_cursor cursor = sw_cursor_over(expression, size);
	struct sw_location location = { 0 };
	/* Evaluation starts with the CFA on the stack. */
	sw_bool has_cfa = !sw_accept(&cursor, SW_OP_DROP);
	sw_bool from_register = sw_accept_register(cpu, &cursor, &location.base, &location.offset);

	if (!from_register)
		location.offset = sw_sum_constants(&cursor, 0);
	if (is_value && sw_accept(&cursor, SW_OP_DEREF))
		is_value = 0;
	if (cursor.failed || sw_cursor_left(&cursor) ||
	    (from_register ? location.base == cpu->return_column : !has_cfa))
		return (struct sw_location){ .kind = SW_LOCATION_UNSUPPORTED };
	if (from_register)
		location.kind = is_value ? SW_LOCATION_REGISTER_PLUS : SW_LOCATION_AT_REGISTER;
	else
		location.kind = is_value ? SW_LOCATION_CFA_PLUS : SW_LOCATION_AT_CFA;
	return location;
}
