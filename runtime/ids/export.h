/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes stacks for `stapwind profile`, in the records that doc/profile.md lists. A stack is
 * written once, and after that only its id.
 *
 * Each CPU has a small tree of its own for this, so CPUs share nothing, and a CPU's records need
 * only its earlier ones. The tree is emptied when it is full, so a run may last for ever. Ids are
 * not used again, which keeps a lost record from giving a later sample the wrong stack.
 */
#ifndef SW_IDS_EXPORT_H
#define SW_IDS_EXPORT_H

/* These two may sleep. */
static int sw_export_init(void);
static void sw_export_deinit(void);

#endif
