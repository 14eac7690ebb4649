/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Collects the rows of line programs. Of the rows at one address the last counts, as in libdw. */
#include "translator/names/lines.h"

#include <stdlib.h>

struct sequence {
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

static void add_row(struct reader *reader, const struct sw_line_row *source)
{
	struct sequence *sequence = &reader->sequence;
	struct sw_row row = { .start = source->address };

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
	if (source->line &&
	    sw_line_header_file(&reader->header, source->file, reader->files, &row.value))
		row.line = source->line;
	sw_runs_add_row(&reader->runs, row);
}

static void end_sequence(struct reader *reader, sw_addr end)
{
	sw_addr code_end = reader->sequence.code_end;

	sw_runs_keep(&reader->runs, end < code_end ? end : code_end);
	reader->sequence = (struct sequence){ 0 };
}

static void add_file(struct reader *reader, struct sw_cursor *entry)
{
	struct sw_line_file file = { .name = sw_cursor_string(entry) };

	file.folder = sw_cursor_uleb(entry);
	*SW_PUSH(reader->header.files) = file;
}

static const char *run_program(struct reader *reader, struct sw_line_program *program)
{
	enum sw_line_event event;

	reader->sequence = (struct sequence){ 0 };
	while ((event = sw_line_program_next(program)) != SW_LINE_DONE) {
		if (event == SW_LINE_ROW)
			add_row(reader, &program->row);
		else if (event == SW_LINE_END_OF_SEQUENCE)
			end_sequence(reader, program->row.address);
		else
			add_file(reader, &program->lists);
	}
	sw_runs_drop(&reader->runs);
	return program->opcodes.failed ? "its program is damaged" : NULL;
}

sw_rows sw_read_lines(struct sw_object *object, struct sw_interner *files)
{
	struct sw_contents contents = sw_object_read(object, ".debug_line");
	struct sw_cursor section = sw_cursor_over(contents.bytes, contents.size);
	struct reader reader = { .header.object = object, .files = files };

	reader.header.line_strings = sw_object_read(object, ".debug_line_str");
	while (sw_cursor_left(&section) && !object->refusal) {
		struct sw_line_program program;
		const char *fault;

		reader.header.offset = contents.size - sw_cursor_left(&section);
		fault = sw_line_program_init(&program, &section);
		fault = fault ? fault : sw_line_header_read(&reader.header, &program);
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
