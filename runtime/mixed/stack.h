/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A mixed stack is a user stack with the frames of an interpreter in their places. The interpreter
 * is known by the symbols in its table, and met on the stack itself, so nothing is kept of a
 * process. All of this needs a running probe.
 */
#ifndef SW_MIXED_STACK_H
#define SW_MIXED_STACK_H

#include "../../languages/python/python.h"
#include "../walker.h"

#define SW_REMEMBERED_RANGES 8
/* A Python frame's line: its name, its file, and a few words. */
#define SW_MIXED_LINE_ROOM (2 * SW_TEXT_ROOM + 64)

/* Each CPU has one, if the script takes mixed stacks. */
struct sw_mixed_stack {
	struct sw_memory memory;
	struct sw_range last_ranges[SW_REMOTE_KINDS];
	struct sw_vma ranges[SW_REMEMBERED_RANGES];
	unsigned lookups;
	enum sw_stop status; /* of the interpreted frames */
	struct sw_interpreted_frames frames;
	struct sw_interpreted_frame items[MAXBACKTRACE];
	sw_addr sps[MAXBACKTRACE + 1];
	union {
		struct {
			char file[SW_TEXT_ROOM], name[SW_TEXT_ROOM];
		};
		u64 words[SW_TEXT_ROOM / sizeof(u64) * 2];
	};
	char line[SW_MIXED_LINE_ROOM];
	struct sw_frame_memo memo;
};

/* Before each stack, as mappings change. */
static void sw_forget_readable_ranges(struct sw_mixed_stack *mixed);

static struct sw_mixed_stack *sw_mixed_scratch(void);

/* The walker must have only just begun. With `number_texts`, frames have numbers for texts. */
static struct sw_mixed_stack *sw_take_mixed_stack(struct sw_walker *user,
						  sw_number_texts_fn *number_texts);

/* What first went wrong in either kind of frame. */
static enum sw_stop sw_mixed_status(const struct sw_mixed_stack *mixed,
				    const struct sw_walker *user);

/* Copies a text of a frame to mixed->file or mixed->name. Gives its length. */
static unsigned sw_copy_mixed_text(struct sw_mixed_stack *mixed, const struct sw_remote_text *text,
				   char *out);

/* Makes mixed->line, and gives its length. */
static unsigned sw_format_interpreted(struct sw_mixed_stack *mixed, const char *name,
				      const char *file, u32 line, bool is_inexact, bool is_folded);

/* These may sleep. */
static int sw_mixed_init(void);
static void sw_mixed_deinit(void);

#endif
