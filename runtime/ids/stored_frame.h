/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The tree of stack ids, and the one word in which it stores a frame: as an object and an offset,
 * so that the frame's name outlives the process or module.
 */
#ifndef SW_IDS_STORED_FRAME_H
#define SW_IDS_STORED_FRAME_H

#include "../walker.h"

/* The word is: 2 marks, a kind in 3 bits, an index in 19, and an offset in 40. */
#define SW_STORED_MARKS (SW_MARK_EXACT_PC | SW_MARK_INEXACT)
#define SW_STORED_MARK_SHIFT 58 /* moves those two to the top */
#define SW_KIND_SHIFT 59
#define SW_INDEX_SHIFT 40
#define SW_MAX_INDEX ((1 << (SW_KIND_SHIFT - SW_INDEX_SHIFT)) - 1)
#define SW_SPAN_SHIFT 28

enum sw_stored_kind {
	SW_STORED_ROOT,	       /* the offset is the status */
	SW_STORED_KERNEL,      /* the offset counts from _stext */
	SW_STORED_MODULE_SPAN, /* index: object; the offset holds a span's number, and one in it */
	SW_STORED_MODULE_LOAD, /* index: module load; the offset counts from its base */
	SW_STORED_USER,	       /* index: unit; the offset is in its file */
	SW_STORED_PYTHON,      /* index: its name, in mixed/names.h; the offset is the line */
	SW_STORED_ADDRESS      /* index and offset together are the address, less its top bits */
};

struct sw_stored_frame {
	enum sw_stored_kind kind;
	unsigned index, mark;
	u64 offset; /* of the site */
};

static struct sw_tree sw_ids;

static inline u64 sw_stored(enum sw_stored_kind kind, u64 index, u64 offset)
{
	return (u64)kind << SW_KIND_SHIFT | index << SW_INDEX_SHIFT | offset;
}

static inline u64 sw_stored_address(u64 site)
{
	return sw_stored(SW_STORED_ADDRESS, 0, site & (BIT_ULL(SW_KIND_SHIFT) - 1));
}

static inline struct sw_stored_frame sw_unpack_frame(u64 word)
{
	struct sw_stored_frame frame = {
		.kind = word >> SW_KIND_SHIFT & 7,
		.index = word >> SW_INDEX_SHIFT & SW_MAX_INDEX,
		.mark = word >> SW_STORED_MARK_SHIFT & SW_STORED_MARKS,
		.offset = word & (BIT_ULL(SW_INDEX_SHIFT) - 1),
	};

	if (frame.kind == SW_STORED_ADDRESS) {
		frame.offset = sign_extend64(word, SW_KIND_SHIFT - 1);
		frame.index = 0;
	}
	return frame;
}

/* The innermost frame of an id. */
static inline struct sw_stored_frame sw_frame_of_id(u32 id)
{
	return sw_unpack_frame(sw_ids.nodes[id].frame);
}

#endif
