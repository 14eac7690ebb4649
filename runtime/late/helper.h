/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Starts and ends the table helper, which is a process that translates files while the script runs,
 * and keeps its work from firing the script's probes. Only init and deinit may sleep.
 */
#ifndef SW_LATE_HELPER_H
#define SW_LATE_HELPER_H

/* The helper, or a parser that it has forked. */
static bool sw_current_is_helper(void);

/* An interrupt that merely lands on the helper, such as a script's timer, is not its doing. */
static bool sw_is_helpers_doing(void);

/* Runs in stapio, and asks it to start the helper. */
static int sw_helper_init(void);
static void sw_helper_deinit(void);

/* How many files wait for a table. It is 1 until the helper has listed the running processes. */
static long sw_script_tables_pending(void);

#endif
