/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Starts and ends the table helper, which is a process that translates files while the script runs,
 * and keeps its work from firing the script's probes. Only init and deinit may sleep.
 */
#ifndef SW_LATE_HELPER_H
#define SW_LATE_HELPER_H

/* Runs in stapio, and asks it to start the helper. */
static int sw_helper_init(void);
static void sw_helper_deinit(void);

#endif
