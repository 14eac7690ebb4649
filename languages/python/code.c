/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "code.h"

enum { SW_OWNED_BY_GENERATOR = 1, SW_OWNED_BY_LOOP = 3 };
enum { SW_COPY_INDEX_OF_FRAME = 72 };
#define SW_LONGEST_STRING (1U << 20)
#define SW_LONGEST_BYTECODE (1U << 28)

/* As a word, with the NUL. */
#define SW_CODE_TYPE_NAME 0x65646f63ULL
#define SW_STRING_TYPE_NAME 0x727473ULL

SW_INLINE sw_u64 sw_word_in(const sw_u8 *bytes, unsigned offset)
{
	sw_u64 word;

	__builtin_memcpy(&word, bytes + offset, sizeof(word));
	return word;
}

SW_INLINE sw_s32 sw_int_in(const sw_u8 *bytes, unsigned offset)
{
	sw_s32 number;

	__builtin_memcpy(&number, bytes + offset, sizeof(number));
	return number;
}

/* By its name: a program may have a copy of the type, elsewhere than the library's symbol says. */
static sw_bool sw_learn_type(struct sw_python_reader *reader, sw_addr type, sw_u64 name,
			     sw_addr *known)
{
	struct sw_memory *memory = reader->memory;
	sw_u64 actual = 0;

	if (*known ||
	    !sw_read_remote(memory,
			    sw_python_word(memory, type + sw_python_header_excess(&reader->layout) +
							   SW_NAME_OF_TYPE),
			    &actual, name == SW_CODE_TYPE_NAME ? sizeof("code") : sizeof("str")) ||
	    actual != name)
		return 0;
	*known = type;
	return 1;
}

SW_INLINE sw_bool sw_has_type(struct sw_python_reader *reader, const sw_u8 *object, sw_u64 name,
			      sw_addr *known)
{
	const sw_addr type = sw_word_in(object, SW_TYPE_OF_OBJECT);

	return type && (type == *known || sw_learn_type(reader, type, name, known));
}

static sw_bool sw_find_string(struct sw_python_reader *reader, sw_addr address,
			      struct sw_remote_text *text)
{
	const struct sw_python_layout *layout = &reader->layout;
	enum { KIND = 7, COMPACT = 8, ASCII = 16 };
	_Alignas(8) sw_u8 header[SW_STATE_OF_STRING + sizeof(sw_u64)];
	sw_u32 state;

	address += sw_python_header_excess(layout);
	if (!sw_read_remote(reader->memory, address, header, sizeof(header)) ||
	    !sw_has_type(reader, header, SW_STRING_TYPE_NAME, &reader->string_type) ||
	    sw_word_in(header, SW_SIZE_OF_OBJECT) > SW_LONGEST_STRING)
		return 0;
	state = (sw_u32)sw_int_in(header, SW_STATE_OF_STRING) >>
		(layout->is_free_threaded && layout->minor > 13 ? 8 : 2);
	text->address = address + (state & ASCII ? layout->ascii_size : layout->compact_size);
	text->length = (sw_u32)sw_word_in(header, SW_SIZE_OF_OBJECT);
	text->width = state & ASCII ? SW_ASCII_WIDTH : state & KIND;
	return (state & COMPACT) &&
	       ((state & KIND) == 1 || (state & KIND) == 2 || (state & KIND) == 4);
}

struct sw_line_table {
	struct sw_python_reader *reader;
	sw_addr next;
	sw_u64 left;
	unsigned used, filled;
	_Alignas(8) sw_u8 bytes[64];
};

static sw_bool sw_refill_lines(struct sw_line_table *table)
{
	struct sw_python_reader *reader = table->reader;
	const unsigned size =
		table->left < sizeof(table->bytes) ? (unsigned)table->left : sizeof(table->bytes);

	if (!size || size > reader->budget ||
	    !sw_read_remote(reader->memory, table->next, table->bytes, SW_WHOLE_WORDS(size)))
		return 0;
	reader->budget -= size;
	table->next += size;
	table->left -= size;
	table->filled = size;
	table->used = 0;
	return 1;
}

/* -1 at the end. */
SW_INLINE int sw_next_line_byte(struct sw_line_table *table)
{
	return SW_LIKELY(table->used < table->filled) || sw_refill_lines(table)
		       ? table->bytes[table->used++]
		       : -1;
}

/*
 * 3.9 and 3.10 have pairs: a number of bytes, and a change of line that follows or precedes them.
 */
static sw_u32 sw_line_by_pairs(struct sw_line_table *table, sw_u32 line, sw_u64 offset)
{
	const sw_bool change_follows = table->reader->layout.minor == 9;
	int size, change;

	for (sw_u64 end = 0;
	     (size = sw_next_line_byte(table)) >= 0 && (change = sw_next_line_byte(table)) >= 0;) {
		const sw_bool has_no_line = !change_follows && change == 0x80;

		end += (unsigned)size;
		if (change_follows && end > offset)
			return line;
		line += has_no_line ? 0 : (sw_u32)(change < 0x80 ? change : change - 0x100);
		if (end > offset)
			return has_no_line ? 0 : line;
	}
	return change_follows && !table->left ? line : 0;
}

/*
 * Since 3.11 only the first byte of an entry has its top bit set. It has the form and the length.
 */
static sw_u32 sw_line_by_entries(struct sw_line_table *table, sw_u32 line, sw_u64 offset)
{
	enum { FIRST_ONE_LINE = 10, WITHOUT_COLUMNS = 13, LONG = 14, NO_LINE = 15, MORE = 64 };
	int byte;

	for (sw_u64 end = 0; (byte = sw_next_line_byte(table)) >= 0;) {
		const unsigned form = (unsigned)byte >> 3 & 15;
		sw_u32 zigzag = 0;

		if (byte < 0x80)
			continue;
		end += 2 * ((unsigned)byte & 7) + 2;
		if (form == WITHOUT_COLUMNS || form == LONG) {
			byte = MORE;
			for (unsigned shift = 0; shift < 30 && (byte & MORE); shift += 6)
				zigzag |= (sw_u32)((byte = sw_next_line_byte(table)) & (MORE - 1))
					  << shift;
			line += zigzag & 1 ? -(zigzag >> 1) : zigzag >> 1;
		} else if (form > FIRST_ONE_LINE && form != NO_LINE) {
			line += form - FIRST_ONE_LINE;
		}
		if (end > offset)
			return form == NO_LINE || byte < 0 ? 0 : line;
	}
	return 0;
}

static sw_u32 sw_find_line_at(struct sw_python_reader *reader, const sw_u8 *code, sw_s64 offset)
{
	const struct sw_python_layout *layout = &reader->layout;
	const sw_addr bytes =
		sw_word_in(code, layout->code.lines) + sw_python_header_excess(layout);
	const sw_u32 first = (sw_u32)sw_int_in(code, layout->code.first_line);
	struct sw_line_table table SW_UNINITIALIZED;
	sw_u32 line;

	if (offset < 0)
		return first;
	table.reader = reader;
	table.next = bytes + SW_DATA_OF_BYTES;
	table.left = sw_python_word(reader->memory, bytes + SW_SIZE_OF_OBJECT);
	table.used = table.filled = 0;
	line = layout->minor < 11 ? sw_line_by_pairs(&table, first, (sw_u64)offset)
				  : sw_line_by_entries(&table, first, (sw_u64)offset);
	reader->budget += table.filled - table.used;
	return line;
}

/* In bytes from the start of the bytecode. `code` is an address after the header's excess. */
static sw_s64 sw_instruction_offset(struct sw_python_reader *reader, const sw_u8 *frame,
				    sw_addr code)
{
	const struct sw_python_layout *layout = &reader->layout;
	sw_addr start = code + layout->code.bytecode;

	if (layout->minor < 11)
		return (sw_s64)sw_int_in(frame, layout->frame.instruction) *
		       (layout->minor == 9 ? 1 : 2);
	/*
	 * A list of the threads' copies comes just before the first copy, and starts with its size.
	 */
	if (sw_python_copies_bytecode(layout) && sw_int_in(frame, SW_COPY_INDEX_OF_FRAME))
		start = sw_python_word(
			reader->memory,
			sw_python_word(reader->memory, start - 8) + 8 +
				8ULL * (sw_u32)sw_int_in(frame, SW_COPY_INDEX_OF_FRAME));
	return (sw_s64)(sw_word_in(frame, layout->frame.instruction) - start);
}

/* Files mostly repeat, and while a thread's frames live, one address is one string. */
SW_INLINE sw_bool sw_find_file_name(struct sw_python_reader *reader, sw_addr address,
				    struct sw_remote_text *text)
{
	if (!address || address != reader->last_file) {
		reader->last_file = 0;
		if (!sw_find_string(reader, address, &reader->last_file_text))
			return 0;
		reader->last_file = address;
	}
	*text = reader->last_file_text;
	return 1;
}

/* Reads words of an object, from the one that holds an offset, to their place in a copy. */
SW_INLINE sw_bool sw_read_field(struct sw_memory *memory, sw_addr object, sw_u8 *copy,
				unsigned offset, unsigned words)
{
	offset &= ~7U;
	return sw_read_remote(memory, object + offset, copy + offset, 8 * words);
}

/* A code object's file, names and lines follow each other. */
SW_INLINE sw_bool sw_read_code_object(struct sw_python_reader *reader, sw_addr address, sw_u8 *code)
{
	const struct sw_python_layout *layout = &reader->layout;
	struct sw_memory *memory = reader->memory;

	return sw_read_field(memory, address, code, SW_TYPE_OF_OBJECT, 1) &&
	       sw_read_field(memory, address, code, layout->code.first_line, 1) &&
	       sw_read_field(memory, address, code, layout->code.file, 4) &&
	       sw_read_field(memory, address, code, layout->code.first_traceable, 1) &&
	       sw_has_type(reader, code, SW_CODE_TYPE_NAME, &reader->code_type);
}

SW_API enum sw_python_frame_kind sw_python_read_frame(struct sw_python_reader *reader,
						      sw_addr address, sw_addr *previous,
						      struct sw_interpreted_frame *frame)
{
	const struct sw_python_layout *layout = &reader->layout;
	const sw_bool is_old = layout->minor < 11;
	_Alignas(8) sw_u8 bytes[112], code[200];
	sw_addr code_address;
	sw_s64 offset;

	if (!sw_read_remote(reader->memory, address, bytes,
			    SW_WHOLE_WORDS(is_old ? layout->frame.instruction + 4U
						  : layout->frame.owner + 1U)))
		return SW_PYTHON_DAMAGED;
	*previous = sw_word_in(bytes, layout->frame.previous);
	if (!is_old && bytes[layout->frame.owner] >= SW_OWNED_BY_LOOP)
		return SW_PYTHON_ENTRY;
	if (!frame)
		return SW_PYTHON_SHOWN;
	code_address = sw_python_object_at(layout, sw_word_in(bytes, layout->frame.code));
	if (!sw_read_code_object(reader, code_address, code))
		return SW_PYTHON_DAMAGED;
	offset = sw_instruction_offset(reader, bytes, code_address);
	if (offset < -2 || offset > SW_LONGEST_BYTECODE)
		return SW_PYTHON_DAMAGED;
	if (!is_old && bytes[layout->frame.owner] != SW_OWNED_BY_GENERATOR &&
	    offset < 2LL * sw_int_in(code, layout->code.first_traceable))
		return SW_PYTHON_HIDDEN;
	frame->line = sw_find_line_at(reader, code, offset);
	return sw_find_string(reader, sw_word_in(code, layout->code.name), &frame->name) &&
			       sw_find_file_name(reader, sw_word_in(code, layout->code.file),
						 &frame->file)
		       ? SW_PYTHON_SHOWN
		       : SW_PYTHON_DAMAGED;
}
