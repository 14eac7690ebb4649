/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The module's end of the helper's file in /proc. A read hands the helper a file that needs a
 * table, and a write takes the table in and verifies it. protocol.h has the messages. These may
 * sleep.
 */
#ifndef SW_LATE_CHANNEL_H
#define SW_LATE_CHANNEL_H

static struct {
	struct proc_dir_entry *entry;
	struct pid *helper; /* who has the file open */
	bool closing;
	bool has_prefetched;
	bool is_slow; /* it has kept the -c command waiting too long, and not answered since */
} sw_channel;

/* The helper's process: 0 until it exists, and -1 once it is gone. */
static pid_t sw_helper_pid;

/* Creates /proc/NAME, which only the script's owner can open. */
static int sw_channel_init(const char *name);

/* Kills the helper, and drops every request. */
static void sw_channel_deinit(void);

#endif
