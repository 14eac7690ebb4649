/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "memo.h"

#define SW_MAX_PRINTED_WORDS 255
/* In every release, what is loaded of a frame and of a code object ends within so many bytes. */
#define SW_AFTER_INSTRUCTION 32U
#define SW_AFTER_LINES 64U

/* What a frame and its code object say. */
struct sw_frame_words {
	sw_u64 previous, name, file, lines;
	sw_u64 fingerprint;
	struct sw_known_frame *known;
};

SW_INLINE sw_u64 sw_add_to_fingerprint(sw_u64 fingerprint, sw_u64 word)
{
	fingerprint ^= word;
	return (fingerprint << 29 | fingerprint >> 35) * SW_GOLDEN_RATIO;
}

/* The part must not be empty. */
SW_INLINE sw_bool sw_add_part(struct sw_python_reader *reader, sw_addr object,
			      struct sw_object_part part, enum sw_remote_kind kind,
			      sw_u64 *fingerprint)
{
	sw_addr at = object + part.offset;
	const sw_addr end = at + 8ULL * part.words;
	sw_u64 word;

	if (!sw_open_remote(reader->memory, at, 8U * part.words, kind))
		return 0;
	do {
		if (SW_UNLIKELY(!sw_load_remote(reader->memory, at, &word))) {
			sw_close_remote();
			return 0;
		}
		*fingerprint = sw_add_to_fingerprint(*fingerprint, word);
	} while ((at += 8) != end);
	sw_close_remote();
	return 1;
}

SW_INLINE sw_bool sw_load_frame_words(struct sw_python_reader *reader, sw_addr frame,
				      struct sw_frame_words *words)
{
	const struct sw_python_layout *layout = &reader->layout;
	struct sw_memory *memory = reader->memory;
	sw_u64 code, instruction, owner, type, first_line, first_traceable;
	sw_bool is_read;

	if (!sw_open_remote(memory, frame, layout->frame.instruction + SW_AFTER_INSTRUCTION,
			    SW_REMOTE_FRAME))
		return 0;
	is_read = sw_load_remote(memory, frame + layout->frame.previous, &words->previous) &&
		  sw_load_remote(memory, frame + layout->frame.code, &code) &&
		  sw_load_remote(memory, frame + layout->frame.instruction, &instruction) &&
		  sw_load_remote(memory, frame + layout->frame.owner, &owner);
	sw_close_remote();
	if (!is_read)
		return 0;
	words->fingerprint = sw_add_to_fingerprint(
		sw_add_to_fingerprint(reader->memo->process ^ owner << 56, code), instruction);
	words->known = &reader->memo->frames[words->fingerprint >> (64 - SW_MEMO_BITS)];
	code = sw_python_object_at(layout, code);
	if (!sw_open_remote(memory, code, layout->code.lines + SW_AFTER_LINES, SW_REMOTE_CODE))
		return 0;
	is_read = sw_load_remote(memory, code + SW_TYPE_OF_OBJECT, &type) &&
		  sw_load_remote(memory, code + layout->code.first_line, &first_line) &&
		  sw_load_remote(memory, code + layout->code.first_traceable, &first_traceable) &&
		  sw_load_remote(memory, code + layout->code.name, &words->name) &&
		  sw_load_remote(memory, code + layout->code.file, &words->file) &&
		  sw_load_remote(memory, code + layout->code.lines, &words->lines);
	sw_close_remote();
	if (is_read)
		words->fingerprint = sw_add_to_fingerprint(
			words->fingerprint ^ type, first_line << 32 | (sw_u32)first_traceable);
	return is_read;
}

/* Files mostly repeat, and while a thread's frames live, one address is one string. */
SW_INLINE sw_bool sw_finish_fingerprint(struct sw_python_reader *reader,
					struct sw_frame_words *words,
					const struct sw_known_frame *known)
{
	if (words->file != reader->printed_file || known->file.words != reader->file_words) {
		sw_u64 fingerprint = 0;

		if (!sw_add_part(reader, words->file, known->file, SW_REMOTE_FILE, &fingerprint))
			return 0;
		reader->printed_file = words->file;
		reader->file_words = known->file.words;
		reader->file_print = fingerprint;
	}
	words->fingerprint += reader->file_print + words->name;
	return sw_add_part(reader, words->name, known->name, SW_REMOTE_NAME, &words->fingerprint) &&
	       sw_add_part(reader, words->lines, known->lines, SW_REMOTE_LINES,
			   &words->fingerprint);
}

SW_API SW_NOINLINE unsigned sw_python_recall_frames(struct sw_python_reader *reader,
						    sw_addr *address, sw_addr end,
						    struct sw_interpreted_frame *frames,
						    unsigned room)
{
	struct sw_interpreted_frame *frame = frames;
	struct sw_frame_words words;

	for (; frame != frames + room && *address != end; frame++, *address = words.previous) {
		if (!sw_load_frame_words(reader, *address, &words) || !words.known->number ||
		    !sw_finish_fingerprint(reader, &words, words.known) ||
		    words.fingerprint != words.known->fingerprint)
			break;
		frame->line = words.known->line;
		frame->number = words.known->number;
	}
	return (unsigned)(frame - frames);
}

/* Empty if it is too long. */
static struct sw_object_part sw_part_between(const struct sw_python_layout *layout, unsigned start,
					     sw_u64 end)
{
	const sw_u64 words = (end - start + 7) / 8;

	return (struct sw_object_part){ (sw_u8)(start + sw_python_header_excess(layout)),
					words > SW_MAX_PRINTED_WORDS ? 0 : (sw_u8)words };
}

/* An ASCII text ends with a NUL. Any other needs its header too. */
static struct sw_object_part sw_part_with_text(const struct sw_python_layout *layout,
					       const struct sw_remote_text *text)
{
	return text->width == SW_ASCII_WIDTH
		       ? sw_part_between(layout, layout->ascii_size,
					 layout->ascii_size + 1ULL + text->length)
		       : sw_part_between(layout, SW_SIZE_OF_OBJECT,
					 layout->compact_size + (sw_u64)text->length * text->width);
}

SW_API SW_NOINLINE void sw_python_remember_frame(struct sw_python_reader *reader, sw_addr address,
						 const struct sw_interpreted_frame *frame,
						 sw_u32 line_bytes)
{
	const struct sw_python_layout *layout = &reader->layout;
	/* In 3.9 the end of the table tells a line too. */
	const unsigned lines_start = layout->minor == 9 ? SW_SIZE_OF_OBJECT : SW_DATA_OF_BYTES;
	struct sw_known_frame known = {
		.line = frame->line,
		.number = frame->number,
		.name = sw_part_with_text(layout, &frame->name),
		.file = sw_part_with_text(layout, &frame->file),
		.lines = sw_part_between(layout, lines_start, SW_DATA_OF_BYTES + 1ULL + line_bytes)
	};
	struct sw_frame_words words;

	/* In a thread's copy, the address of an instruction does not tell its offset. */
	if (!known.line || !known.name.words || !known.file.words || !known.lines.words ||
	    sw_python_copies_bytecode(layout) || !sw_load_frame_words(reader, address, &words) ||
	    !sw_finish_fingerprint(reader, &words, &known))
		return;
	known.fingerprint = words.fingerprint;
	*words.known = known;
}
