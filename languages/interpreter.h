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

/* Whole words, into bytes that are aligned, are read the fastest. */
#ifdef sw_read_remote
SW_INLINE sw_bool sw_read_remote(struct sw_memory *memory, sw_addr address, void *bytes,
				 unsigned size);
#else
SW_INLINE sw_bool sw_read_remote(struct sw_memory *memory, sw_addr address, void *bytes,
				 unsigned size)
{
	return memory->read(memory, address, bytes, size);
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
	sw_u32 line; /* 0 if it is not known */
	/*
	 * It runs within the native frame of this depth. Beyond a cut stack, that is the stack's
	 * size.
	 */
	sw_u32 native_depth;
};

/* The caller's storage for frames, innermost first. */
struct sw_interpreted_frames {
	struct sw_interpreted_frame *items;
	unsigned count, capacity;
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
