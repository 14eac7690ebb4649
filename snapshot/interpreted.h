/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The frames of an interpreted language in a snapshot, with their names copied out of it. */
#ifndef SW_SNAPSHOT_INTERPRETED_H
#define SW_SNAPSHOT_INTERPRETED_H

#include "snapshot/walk.h"
#include "util/intern.h"
#include "util/memory.h"

struct sw_named_frame {
	const char *name, *file;
	uint32_t line, native_depth;
};

/* All zeroes is empty. It can be filled again and again, and its texts last as long as it does. */
struct sw_interpreted_stack {
	SW_VECTOR(struct sw_named_frame) frames; /* innermost first */
	enum sw_stop status;
	struct sw_interner texts;
	struct sw_interpreted_frames scratch;
};

void sw_interpreted_stack_deinit(struct sw_interpreted_stack *stack);

/* Room for the deepest stack that is read. The caller frees the items. */
struct sw_interpreted_frames sw_allocate_interpreted_frames(void);

/* After the walk that gave `native`, with each frame's sp. The thread pointer may be 0. */
void sw_read_interpreted_stack(struct sw_snapshot *snapshot, const struct sw_frames *native,
			       sw_addr thread_pointer, struct sw_interpreted_stack *stack);

#endif
