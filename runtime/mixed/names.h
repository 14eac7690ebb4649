/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The names of interpreted frames that have ids, so that they outlive the process. A name is known
 * by its text and never by its address, which another function may get. The texts are kept in a
 * tree like that of the ids, eight bytes to a node: the file, and then the name.
 */
#ifndef SW_MIXED_NAMES_H
#define SW_MIXED_NAMES_H

#include "stack.h"

/* The number of the frame's file and name, or 0 if there is no more room. */
static u32 sw_keep_interpreted_name(struct sw_memory *memory,
				    const struct sw_interpreted_frame *frame);

/* Fills mixed->words. The file is at their start, and this gives the name. */
static const char *sw_recall_interpreted_name(struct sw_mixed_stack *mixed, u32 number);

static int sw_interpreted_names_init(void);
static void sw_interpreted_names_deinit(void);

#endif
