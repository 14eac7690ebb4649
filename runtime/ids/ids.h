/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A stack id is a node in a tree of frames that all CPUs share without a lock. Every stack hangs
 * from a root that holds its status, and a guessed frame carries its mark, so stacks that differ in
 * either never share an id.
 */
#ifndef SW_IDS_H
#define SW_IDS_H

#include "../stacks.h"
#include "../walker.h"
#include "stored_frame.h"

/* The id of this probe's stack, or 0 if the ids have run out. */
static __always_inline u32 sw_script_id(struct context *c, enum sw_side side);

/* Lists an id, its callers and its root. Returns the number of frames, or -1 if it is no id. */
static int sw_id_path(struct context *c, long id, const u32 **path);

/* As doc/tapset.md describes them. Any number may be given for an id. */
static long sw_script_id_depth(struct context *c, long id);
static long sw_script_id_parent(struct context *c, long id);
static const char *sw_script_id_status(struct context *c, long id);

/* These two may sleep. */
static int sw_ids_init(void);
static void sw_ids_deinit(void);

#endif
