/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes stacks by id in the line format that `stapwind profile` reads. Each node and object is
 * written once. Only one probe at a time may export.
 */
#ifndef SW_IDS_EXPORT_H
#define SW_IDS_EXPORT_H

/* These two may sleep. */
static int sw_export_init(void);
static void sw_export_deinit(void);

#endif
