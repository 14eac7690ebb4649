/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs line programs. Of the rows at one address the last counts, as in libdw. */
#include "translator/names/lines.h"

#include <dwarf.h>
#include <stdlib.h>

struct sequence {
	sw_addr address;
	sw_u64 file;
	sw_u32 line;
	sw_addr last_row;
	sw_addr code_end; /* 0 if the sequence is for discarded code */
	bool has_rows;
};

struct reader {
	struct sw_line_header header;
	struct sw_interner *files;
	struct sw_runs runs;
	struct sequence sequence;
};

static const struct sequence new_sequence = { .file = 1, .line = 1 };

static void add_row(struct reader *reader)
{
	struct sequence *sequence = &reader->sequence;
	struct sw_row row = { .start = sequence->address };

	/* Addresses should only rise; where they do not, a new run starts. */
	if (sequence->has_rows && row.start < sequence->last_row) {
		sw_runs_keep(&reader->runs, sequence->last_row);
		sequence->has_rows = false;
	}
	if (!sequence->has_rows)
		sequence->code_end = sw_object_code_end(reader->header.object, row.start);
	sequence->has_rows = true;
	sequence->last_row = row.start;
	if (row.start >= sequence->code_end)
		return;
	if (sequence->line &&
	    sw_line_header_file(&reader->header, sequence->file, reader->files, &row.value))
		row.line = sequence->line;
	sw_runs_add_row(&reader->runs, row);
}

static void run_extended(struct reader *reader, struct sw_cursor *program)
{
	struct sequence *sequence = &reader->sequence;
	sw_u64 size = sw_cursor_uleb(program);
	struct sw_cursor operands = sw_cursor_take(program, size);
	unsigned opcode = sw_cursor_u8(&operands);

	if (opcode == DW_LNE_end_sequence) {
		sw_runs_keep(&reader->runs, sequence->address < sequence->code_end
						    ? sequence->address
						    : sequence->code_end);
		*sequence = new_sequence;
	} else if (opcode == DW_LNE_set_address) {
		if (size != 5 && size != 9)
			sw_cursor_fail(program);
		sequence->address = sw_cursor_unsigned(&operands, size == 5 ? 4 : 8);
	} else if (opcode == DW_LNE_define_file) {
		struct sw_line_file file = { .name = sw_cursor_string(&operands) };

		file.folder = sw_cursor_uleb(&operands);
		*SW_PUSH(reader->header.files) = file;
	}
}

static void run_standard(struct reader *reader, struct sw_cursor *program, unsigned opcode)
{
	const struct sw_line_header *header = &reader->header;
	struct sequence *sequence = &reader->sequence;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(reader);
		break;
	case DW_LNS_advance_pc:
		sequence->address += sw_cursor_uleb(program) * header->instruction_size;
		break;
	case DW_LNS_advance_line:
		sequence->line += (sw_u32)sw_cursor_sleb(program);
		break;
	case DW_LNS_set_file:
		sequence->file = sw_cursor_uleb(program);
		break;
	case DW_LNS_const_add_pc:
		sequence->address += (255ULL - header->opcode_base) / header->line_range *
				     header->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		sequence->address += sw_cursor_u16(program);
		break;
	default:
		for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
			sw_cursor_uleb(program);
	}
}

static const char *run_program(struct reader *reader, struct sw_cursor *program)
{
	const struct sw_line_header *header = &reader->header;
	struct sequence *sequence = &reader->sequence;

	*sequence = new_sequence;
	while (sw_cursor_left(program)) {
		unsigned opcode = sw_cursor_u8(program), special = opcode - header->opcode_base;

		if (!opcode) {
			run_extended(reader, program);
		} else if (opcode < header->opcode_base) {
			run_standard(reader, program, opcode);
		} else {
			sequence->address +=
				(sw_addr)(special / header->line_range) * header->instruction_size;
			sequence->line += (sw_u32)header->line_base + special % header->line_range;
			add_row(reader);
		}
	}
	sw_runs_drop(&reader->runs);
	return program->failed ? "its program is damaged" : NULL;
}

sw_rows sw_read_lines(struct sw_object *object, struct sw_interner *files)
{
	struct sw_contents contents = sw_object_read(object, ".debug_line");
	struct sw_cursor section = sw_cursor_over(contents.bytes, contents.size), program;
	struct reader reader = { .header.object = object, .files = files };

	reader.header.line_strings = sw_object_read(object, ".debug_line_str");
	while (sw_cursor_left(&section) && !object->refusal) {
		const char *fault;

		reader.header.offset = contents.size - sw_cursor_left(&section);
		fault = sw_line_header_read(&reader.header, &section, &program);
		fault = fault ? fault : run_program(&reader, &program);
		if (fault)
			sw_object_warn(object,
				       ".debug_line: the unit at offset 0x%llx is skipped: %s",
				       reader.header.offset, fault);
	}
	sw_line_header_deinit(&reader.header);
	free(contents.bytes);
	return sw_runs_flatten(&reader.runs);
}
