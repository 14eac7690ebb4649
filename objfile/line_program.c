/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/line_program.h"

#include <dwarf.h>
#include <stddef.h>

const char *sw_line_program_init(struct sw_line_program *program, struct sw_cursor *section)
{
	struct sw_cursor *unit = &program->opcodes, *fields = &program->lists;
	sw_u64 size;

	*program = (struct sw_line_program){ .starts_sequence = true };
	*unit = sw_cursor_dwarf_unit(section, &program->offset_size);
	program->version = sw_cursor_u16(unit);
	if (unit->failed)
		return "it is cut short";
	if (program->version < 2 || program->version > 5)
		return "its version is unknown";
	if (program->version == 5)
		sw_cursor_skip(unit, 2); /* the sizes of an address and of a segment */
	size = sw_cursor_unsigned(unit, program->offset_size);
	*fields = sw_cursor_take(unit, size);
	program->instruction_size = sw_cursor_u8(fields);
	sw_cursor_skip(fields, program->version >= 4 ? 2 : 1); /* VLIW operations, is_stmt */
	program->line_base = (sw_s8)sw_cursor_signed(fields, 1);
	program->line_range = sw_cursor_u8(fields);
	program->opcode_base = sw_cursor_u8(fields);
	program->operand_counts = fields->next;
	sw_cursor_skip(fields, program->opcode_base - 1ULL);
	return fields->failed || !program->line_range ? "its header is damaged" : NULL;
}

/* These two return SW_LINE_DONE for an opcode that only changes the state. */
static enum sw_line_event run_extended(struct sw_line_program *program)
{
	sw_u64 size = sw_cursor_uleb(&program->opcodes);
	struct sw_cursor operands = sw_cursor_take(&program->opcodes, size);

	switch (sw_cursor_u8(&operands)) {
	case DW_LNE_end_sequence:
		program->starts_sequence = true;
		return SW_LINE_END_OF_SEQUENCE;
	case DW_LNE_define_file:
		program->lists = operands;
		return SW_LINE_NEW_FILE;
	case DW_LNE_set_address:
		if (size != 5 && size != 9)
			sw_cursor_fail(&program->opcodes);
		program->row.address = sw_cursor_unsigned(&operands, size == 5 ? 4 : 8);
		return SW_LINE_DONE;
	default:
		return SW_LINE_DONE;
	}
}

static enum sw_line_event run_standard(struct sw_line_program *program, unsigned opcode)
{
	struct sw_cursor *opcodes = &program->opcodes;
	struct sw_line_row *row = &program->row;

	switch (opcode) {
	case DW_LNS_copy:
		return SW_LINE_ROW;
	case DW_LNS_advance_pc:
		row->address += sw_cursor_uleb(opcodes) * program->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += (sw_u32)sw_cursor_sleb(opcodes);
		break;
	case DW_LNS_set_file:
		row->file = sw_cursor_uleb(opcodes);
		break;
	case DW_LNS_const_add_pc:
		row->address += (255ULL - program->opcode_base) / program->line_range *
				program->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += sw_cursor_u16(opcodes);
		break;
	default:
		for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
			sw_cursor_uleb(opcodes);
	}
	return SW_LINE_DONE;
}

enum sw_line_event sw_line_program_next(struct sw_line_program *program)
{
	struct sw_line_row *row = &program->row;
	enum sw_line_event event = SW_LINE_DONE;

	if (program->starts_sequence)
		*row = (struct sw_line_row){ .file = 1, .line = 1 };
	program->starts_sequence = false;
	while (event == SW_LINE_DONE && sw_cursor_left(&program->opcodes)) {
		unsigned opcode = sw_cursor_u8(&program->opcodes);
		unsigned special = opcode - program->opcode_base;

		if (opcode < program->opcode_base) {
			event = opcode ? run_standard(program, opcode) : run_extended(program);
			continue;
		}
		row->address +=
			(sw_addr)(special / program->line_range) * program->instruction_size;
		row->line += (sw_u32)program->line_base + special % program->line_range;
		event = SW_LINE_ROW;
	}
	return event;
}
