/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A stack id is a node in a tree of frames that all CPUs share without a lock. A frame is stored as
 * an object and an offset, so that its name outlives the process or module. Every stack hangs from
 * a root that holds its status, and a guessed frame carries its mark, so stacks that differ in
 * either never share an id.
 */
#ifndef SW_IDS_H
#define SW_IDS_H

#include "../stacks.h"
#include "../walker.h"

#define SW_SPAN_SHIFT 28

enum sw_stored_kind {
	SW_STORED_ROOT,	       /* the offset is the status */
	SW_STORED_KERNEL,      /* the offset counts from _stext */
	SW_STORED_MODULE_SPAN, /* index: object; the offset holds a span's number, and one in it */
	SW_STORED_MODULE_LOAD, /* index: module load; the offset counts from its base */
	SW_STORED_OBJECT,      /* index: object; the offset is in its file */
	SW_STORED_FILE,	       /* index: a file that had no table yet */
	SW_STORED_ADDRESS      /* index and offset together are the address, less its top bits */
};

struct sw_stored_frame {
	enum sw_stored_kind kind;
	unsigned index, mark;
	u64 offset; /* of the site */
};

static struct sw_tree sw_ids;

static struct sw_stored_frame sw_unpack_frame(u64 word);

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
