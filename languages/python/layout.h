/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where CPython keeps what its reader needs. Offsets are in bytes, from the headers of each
 * release.
 */
#ifndef SW_LANGUAGES_PYTHON_LAYOUT_H
#define SW_LANGUAGES_PYTHON_LAYOUT_H

#include "python.h"

/* Offsets in an object, after any excess of its header. */
enum {
	SW_TYPE_OF_OBJECT = 8,
	SW_SIZE_OF_OBJECT = 16,
	SW_NAME_OF_TYPE = 24,
	SW_STATE_OF_STRING = 32,
	SW_DATA_OF_BYTES = 32
};

struct sw_python_layout {
	sw_u8 minor;
	sw_bool is_free_threaded;
	/* Since 3.13 these six come from _Py_DebugOffsets, as they may move within a release. */
	sw_u32 interpreters, next_interpreter, threads, next_thread, thread_id, innermost;
	/* A field that a release lacks has the place of the object's type, which never changes. */
	struct {
		sw_u8 previous, code, instruction, owner;
	} frame;
	struct {
		sw_u8 file, name, lines, first_line, first_traceable, bytecode;
	} code;
	sw_u8 ascii_size, compact_size; /* of a string's header */
};

/* A free-threaded build has this much more in every object's header. */
SW_INLINE unsigned sw_python_header_excess(const struct sw_python_layout *layout)
{
	return layout->is_free_threaded ? 16 : 0;
}

/* From a reference, which may have tags, to the address that offsets in the object count from. */
SW_INLINE sw_addr sw_python_object_at(const struct sw_python_layout *layout, sw_u64 reference)
{
	return (reference & ~(sw_u64)3) + sw_python_header_excess(layout);
}

/* Then each thread may run its own copy. */
SW_INLINE sw_bool sw_python_copies_bytecode(const struct sw_python_layout *layout)
{
	return layout->is_free_threaded && layout->minor > 13;
}

/* 0 if it is unreadable. */
SW_INLINE sw_addr sw_python_word(struct sw_memory *memory, sw_addr address)
{
	sw_addr word;

	return sw_read_remote(memory, address, &word, sizeof(word)) ? word : 0;
}

/* False if the version is not known. */
SW_API sw_bool sw_python_find_layout(struct sw_memory *memory, const struct sw_python *python,
				     sw_addr bias, struct sw_python_layout *layout);

#endif
