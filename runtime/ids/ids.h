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

/* The word for a site in kernel code, without marks. */
static u64 sw_stored_kernel_site(unsigned long site);

/* Lists an id, its callers and its root. Returns the number of frames, or -1 if it is no id. */
static int sw_id_path(struct sw_walker *scratch, long id, const u32 **path);

/* These two may sleep. */
static int sw_ids_init(void);
static void sw_ids_deinit(void);

#endif
