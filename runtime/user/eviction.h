/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Makes room for new files and late tables, so that a script can run for months. When either limit
 * is near, the files that no process maps go, those that have been unmapped for longest first, and
 * with them the tables that no other file shares. Stack ids keep their names (ids/units.h).
 */
#ifndef SW_USER_EVICTION_H
#define SW_USER_EVICTION_H

/* The handler of the list's doorbell. It starts an eviction in the background. */
static void sw_schedule_eviction(struct irq_work *unused);

/* Evicts now, and tries to leave room for a table of this size. May sleep, until a fatal signal. */
static void sw_evict(size_t wanted_bytes);

/* Nothing may add files any more. May sleep. */
static void sw_eviction_deinit(void);

#endif
