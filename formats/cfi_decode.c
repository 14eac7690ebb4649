/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Decodes one call frame instruction. */
#include "../runtime/unwind/cpu/aarch64/descriptor.h"
#include "cfi_private.h"

enum sw_cfi_operand {
	SW_OPERAND_NONE,
	SW_OPERAND_NUMBER,
	SW_OPERAND_FACTORED,
	SW_OPERAND_FACTORED_SIGNED,
	SW_OPERAND_FACTORED_NEGATED,
	SW_OPERAND_DELTA1,
	SW_OPERAND_DELTA2,
	SW_OPERAND_DELTA4,
	SW_OPERAND_ADDRESS,
	SW_OPERAND_BLOCK
};

/* By opcode. An opcode that is left out is unknown. */
static const struct sw_cfi_form {
	sw_u8 known;
	sw_u8 action;
	sw_u8 has_column;
	sw_u8 operand;
} sw_cfi_forms[0x40] = {
	[0x00] = { 1, SW_CFI_NOTHING, 0, SW_OPERAND_NONE },		  /* nop */
	[0x01] = { 1, SW_CFI_SET_LOCATION, 0, SW_OPERAND_ADDRESS },	  /* set_loc */
	[0x02] = { 1, SW_CFI_ADVANCE, 0, SW_OPERAND_DELTA1 },		  /* advance_loc1 */
	[0x03] = { 1, SW_CFI_ADVANCE, 0, SW_OPERAND_DELTA2 },		  /* advance_loc2 */
	[0x04] = { 1, SW_CFI_ADVANCE, 0, SW_OPERAND_DELTA4 },		  /* advance_loc4 */
	[0x05] = { 1, SW_CFI_AT_OFFSET, 1, SW_OPERAND_FACTORED },	  /* offset_extended */
	[0x06] = { 1, SW_CFI_RESTORE, 1, SW_OPERAND_NONE },		  /* restore_extended */
	[0x07] = { 1, SW_CFI_UNDEFINED, 1, SW_OPERAND_NONE },		  /* undefined */
	[0x08] = { 1, SW_CFI_IN_REGISTER, 1, SW_OPERAND_NONE },		  /* same_value */
	[0x09] = { 1, SW_CFI_IN_REGISTER, 1, SW_OPERAND_NUMBER },	  /* register */
	[0x0a] = { 1, SW_CFI_REMEMBER, 0, SW_OPERAND_NONE },		  /* remember_state */
	[0x0b] = { 1, SW_CFI_RECALL, 0, SW_OPERAND_NONE },		  /* restore_state */
	[0x0c] = { 1, SW_CFI_CFA, 1, SW_OPERAND_NUMBER },		  /* def_cfa */
	[0x0d] = { 1, SW_CFI_CFA_REGISTER, 1, SW_OPERAND_NONE },	  /* def_cfa_register */
	[0x0e] = { 1, SW_CFI_CFA_OFFSET, 0, SW_OPERAND_NUMBER },	  /* def_cfa_offset */
	[0x0f] = { 1, SW_CFI_CFA_EXPRESSION, 0, SW_OPERAND_BLOCK },	  /* def_cfa_expression */
	[0x10] = { 1, SW_CFI_AT_EXPRESSION, 1, SW_OPERAND_BLOCK },	  /* expression */
	[0x11] = { 1, SW_CFI_AT_OFFSET, 1, SW_OPERAND_FACTORED_SIGNED },  /* offset_extended_sf */
	[0x12] = { 1, SW_CFI_CFA, 1, SW_OPERAND_FACTORED_SIGNED },	  /* def_cfa_sf */
	[0x13] = { 1, SW_CFI_CFA_OFFSET, 0, SW_OPERAND_FACTORED_SIGNED }, /* def_cfa_offset_sf */
	[0x14] = { 1, SW_CFI_IS_OFFSET, 1, SW_OPERAND_FACTORED },	  /* val_offset */
	[0x15] = { 1, SW_CFI_IS_OFFSET, 1, SW_OPERAND_FACTORED_SIGNED },  /* val_offset_sf */
	[0x16] = { 1, SW_CFI_IS_EXPRESSION, 1, SW_OPERAND_BLOCK },	  /* val_expression */
	[0x2d] = { 1, SW_CFI_TOGGLE_SIGNED, 0, SW_OPERAND_NONE },	  /* negate_ra_state */
	[0x2e] = { 1, SW_CFI_NOTHING, 0, SW_OPERAND_NUMBER },		  /* GNU_args_size */
	[0x2f] = { 1, SW_CFI_AT_OFFSET, 1, SW_OPERAND_FACTORED_NEGATED }, /* GNU_negative_offset */
};

/* By the opcode's top two bits, when the other six hold an operand. */
static const struct sw_cfi_form sw_cfi_short_forms[4] = {
	[1] = { 1, SW_CFI_ADVANCE, 0, SW_OPERAND_NONE },       /* advance_loc */
	[2] = { 1, SW_CFI_AT_OFFSET, 0, SW_OPERAND_FACTORED }, /* offset */
	[3] = { 1, SW_CFI_RESTORE, 0, SW_OPERAND_NONE },       /* restore */
};

SW_INLINE sw_u64 sw_cfi_operand(const struct sw_cfi_section *section, const struct sw_cfi_cie *cie,
				struct sw_cursor *program, unsigned operand, sw_u32 column)
{
	sw_u64 factor = (sw_u64)(sw_s64)cie->data_alignment, size;

	switch (operand) {
	case SW_OPERAND_NUMBER:
		return sw_cursor_uleb(program);
	case SW_OPERAND_FACTORED:
		return sw_cursor_uleb(program) * factor;
	case SW_OPERAND_FACTORED_SIGNED:
		return (sw_u64)sw_cursor_sleb(program) * factor;
	case SW_OPERAND_FACTORED_NEGATED:
		return -sw_cursor_uleb(program) * factor;
	case SW_OPERAND_DELTA1:
	case SW_OPERAND_DELTA2:
	case SW_OPERAND_DELTA4:
		return sw_cursor_unsigned(program, 1U << (operand - SW_OPERAND_DELTA1));
	case SW_OPERAND_ADDRESS:
		return sw_cfi_read_address(section, cie, program);
	case SW_OPERAND_BLOCK:
		size = sw_cursor_uleb(program);
		sw_cursor_skip(program, size);
		return size;
	default: /* same_value's own column, or what a short form holds */
		return column;
	}
}

SW_API struct sw_cfi_instruction sw_cfi_decode(const struct sw_cfi_section *section,
					       const struct sw_cfi_cie *cie,
					       struct sw_cursor *program)
{
	unsigned opcode = sw_cursor_u8(program);
	struct sw_cfi_form form =
		opcode >> 6 ? sw_cfi_short_forms[opcode >> 6] : sw_cfi_forms[opcode];
	sw_u64 column = form.has_column ? sw_cursor_uleb(program) : opcode & 0x3f;
	struct sw_cfi_instruction instruction = { .action = (enum sw_cfi_action)form.action,
						  .column = (sw_u32)column };

	instruction.value = sw_cfi_operand(section, cie, program, form.operand, (sw_u32)column);
	if (form.action == SW_CFI_ADVANCE)
		instruction.value *= cie->code_alignment;
	/* On other CPUs the opcode that toggles signing means something else. */
	if (!form.known || program->failed || column >> 32 ||
	    (form.action == SW_CFI_TOGGLE_SIGNED &&
	     section->cpu->elf_machine != SW_MACHINE_AARCH64))
		instruction.action = SW_CFI_DAMAGED;
	return instruction;
}
