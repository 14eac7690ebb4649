/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stap's file of default options, of which one line may be ours. */
#ifndef SW_CLI_RC_FILE_H
#define SW_CLI_RC_FILE_H

#include <stdbool.h>
#include <stddef.h>

enum sw_rc_state { SW_RC_DISABLED, SW_RC_STALE, SW_RC_ENABLED };

struct sw_rc_file {
	char *path;
	enum sw_rc_state state;
	char *others; /* every line but ours, byte for byte */
	size_t size;
};

/* Reads ${SYSTEMTAP_DIR:-~/.systemtap}/rc; a missing file is empty. False, with errno, on failure.
 */
bool sw_rc_file_init(struct sw_rc_file *rc);
void sw_rc_file_deinit(struct sw_rc_file *rc);

/* Writes it whole or not at all, with our line or without. False, with errno, on failure. */
bool sw_rc_file_save(const struct sw_rc_file *rc, bool enabled);

#endif
