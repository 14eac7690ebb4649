/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What the files of the CFI reader share. cfi_entry.c finds entries, cfi_decode.c reduces DWARF's
 * many opcodes to the few actions below, cfi_expression.c recognises expressions, and cfi_rows.c
 * applies the actions to a row.
 */
#ifndef SW_FORMATS_CFI_PRIVATE_H
#define SW_FORMATS_CFI_PRIVATE_H

#include "cfi.h"

/* Marks a location that tables cannot store: an unknown expression, or too large a number. */
#define SW_LOCATION_UNSUPPORTED SW_LOCATION_KINDS

enum sw_cfi_action {
	SW_CFI_NOTHING,
	SW_CFI_ADVANCE, /* value: the distance */
	SW_CFI_SET_LOCATION,
	SW_CFI_REMEMBER,
	SW_CFI_RECALL,
	SW_CFI_TOGGLE_SIGNED,
	SW_CFI_CFA,
	SW_CFI_CFA_REGISTER,
	SW_CFI_CFA_OFFSET,
	SW_CFI_CFA_EXPRESSION, /* value: the size of the expression, which ends the instruction */
	/* The rest change the rule of one register. */
	SW_CFI_RESTORE,
	SW_CFI_UNDEFINED,
	SW_CFI_IN_REGISTER,
	SW_CFI_AT_OFFSET,
	SW_CFI_IS_OFFSET,
	SW_CFI_AT_EXPRESSION,
	SW_CFI_IS_EXPRESSION,
	SW_CFI_DAMAGED
};

/* An instruction, with its several encodings and scale factors resolved. */
struct sw_cfi_instruction {
	sw_u64 value;
	sw_u32 column;
	enum sw_cfi_action action;
};

SW_INLINE sw_bool sw_fits_s32(sw_s64 value)
{
	return value >= -0x7fffffffLL - 1 && value <= 0x7fffffff;
}

/* Reads an address in the FDE's encoding, from a cursor into the section. */
SW_API sw_addr sw_cfi_read_address(const struct sw_cfi_section *section,
				   const struct sw_cfi_cie *cie, struct sw_cursor *cursor);

SW_API struct sw_cfi_instruction sw_cfi_decode(const struct sw_cfi_section *section,
					       const struct sw_cfi_cie *cie,
					       struct sw_cursor *program);

/* These match an expression against the closed forms of rule.h. */
SW_API sw_bool sw_cfi_match_cfa(const struct sw_cpu *cpu, const sw_u8 *expression, sw_size size,
				struct sw_cfa *cfa);
SW_API struct sw_location sw_cfi_match_location(const struct sw_cpu *cpu, const sw_u8 *expression,
						sw_size size, sw_bool is_value);

#endif
