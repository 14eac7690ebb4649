/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An interpreter keeps the frames of its language on the heap, and a native walk sees only its own
 * C functions. Its reader finds those frames, and the native frame that runs each. All that it
 * reads is untrusted. It is freestanding, so that probes and snapshots share it. The thread must
 * stand still.
 */
#ifndef SW_LANGUAGES_INTERPRETER_H
#define SW_LANGUAGES_INTERPRETER_H

#include "../runtime/unwind/frame.h"

/*
 * Make it the first member of a struct of your own. A read gets all or nothing, and cannot fault.
 */
struct sw_memory {
	sw_bool (*read)(struct sw_memory *memory, sw_addr address, void *bytes, unsigned size);
};

/* Objects of one kind tend to lie in one mapping. */
enum sw_remote_kind {
	SW_REMOTE_FRAME,
	SW_REMOTE_CODE,
	SW_REMOTE_NAME,
	SW_REMOTE_FILE,
	SW_REMOTE_LINES,
	SW_REMOTE_KINDS
};

/*
 * sw_read_remote is the fastest for whole words, into bytes that are aligned. The other three load
 * single words of a range for less than a copy costs. While it is open, call no other function.
 */
#ifdef SW_HAS_OWN_REMOTE_READS
SW_INLINE sw_bool sw_read_remote(struct sw_memory *memory, sw_addr address, void *bytes,
				 unsigned size);
SW_INLINE sw_bool sw_open_remote(struct sw_memory *memory, sw_addr address, unsigned size,
				 enum sw_remote_kind kind);
SW_INLINE sw_bool sw_load_remote(struct sw_memory *memory, sw_addr address, sw_u64 *word);
SW_INLINE void sw_close_remote(void);
#else
SW_INLINE sw_bool sw_read_remote(struct sw_memory *memory, sw_addr address, void *bytes,
				 unsigned size)
{
	return memory->read(memory, address, bytes, size);
}

SW_INLINE sw_bool sw_open_remote(struct sw_memory *memory, sw_addr address, unsigned size,
				 enum sw_remote_kind kind)
{
	(void)memory;
	(void)kind;
	return address + size >= address;
}

SW_INLINE sw_bool sw_load_remote(struct sw_memory *memory, sw_addr address, sw_u64 *word)
{
	return memory->read(memory, address, word, sizeof(*word));
}

SW_INLINE void sw_close_remote(void)
{
}
#endif

/* An interpreter's objects are aligned, so their last word lies in their last page. */
#define SW_WHOLE_WORDS(size) (((size) + 7U) & ~7U)

#define SW_ASCII_WIDTH 0

/* A text in that memory. It is ASCII, or each character is a code point of 1, 2 or 4 bytes. */
struct sw_remote_text {
	sw_addr address;
	sw_u32 length;
	sw_u8 width;
};

struct sw_interpreted_frame {
	struct sw_remote_text name, file;
	sw_u32 line;   /* 0 if it is not known */
	sw_u32 number; /* with a memo, this stands for the two texts, which may then be unset */
	/*
	 * It runs within the native frame of this depth. Beyond a cut stack, that is the stack's
	 * size.
	 */
	sw_u32 native_depth;
};

#define SW_MEMO_BITS 11

/* So many words of an object, from an offset in bytes. */
struct sw_object_part {
	sw_u8 offset, words;
};

struct sw_known_frame {
	sw_u64 fingerprint;
	sw_u32 line, number;
	struct sw_object_part name, file, lines; /* that the fingerprint covers */
};

/* Gives one number for a frame's name and file, or 0 if it has none. */
typedef sw_u32 sw_number_texts_fn(struct sw_memory *memory,
				  const struct sw_interpreted_frame *frame);

/* The frames that a reader has met, for a caller that wants only a number for their texts. */
struct sw_frame_memo {
	sw_number_texts_fn *number_texts;
	sw_u64 process; /* what one has left here never serves another */
	struct sw_known_frame frames[1 << SW_MEMO_BITS];
};

/* The caller's storage for frames, innermost first. */
struct sw_interpreted_frames {
	struct sw_interpreted_frame *items;
	unsigned count, capacity;
	struct sw_frame_memo *memo; /* optional */
};

struct sw_native_stack {
	const struct sw_frames *frames; /* with each frame's sp */
	sw_bool is_whole;
	sw_addr thread_pointer; /* the base of its thread-local storage, or 0 if that is not known
				 */
};

/* Gives the place of a symbol of the object, as linked. */
typedef sw_bool sw_find_symbol_fn(void *object, const char *name, struct sw_range *place);

/* Room for a name or a path, with its NUL. A longer one is cut. */
#define SW_TEXT_ROOM 512

/*
 * Writes it as UTF-8, and pads it with NULs to whole words. Gives its length, or 0 if it is
 * unreadable.
 */
SW_API unsigned sw_read_remote_text(struct sw_memory *memory, const struct sw_remote_text *text,
				    char *out);

#endif
