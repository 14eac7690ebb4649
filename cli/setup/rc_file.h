/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * stap reads default options from its rc file, ~/.systemtap/rc. Stapwind is enabled when one line
 * there holds its options. The file is the user's, so this adds or removes that line and keeps
 * every other byte.
 */
#ifndef SW_CLI_SETUP_RC_FILE_H
#define SW_CLI_SETUP_RC_FILE_H

#include "util/memory.h"

#include <stdbool.h>

enum sw_rc_state { SW_RC_DISABLED, SW_RC_STALE, SW_RC_ENABLED };

struct sw_rc_file {
	char *path;
	enum sw_rc_state state;
	SW_VECTOR(char) others;	 /* all but our line, byte for byte */
	SW_VECTOR(char *) words; /* the options in those, as stap splits them; then null */
	char *fault;		 /* null, or why stap will stumble over one of those lines */
};

/*
 * Reads the file of the user whose home is given, or with null the one that stap would read now.
 * A missing file is empty. False, with errno, on failure; it needs deinit even then.
 */
bool sw_rc_file_init(struct sw_rc_file *rc, const char *home);
void sw_rc_file_deinit(struct sw_rc_file *rc);

/* Writes it whole or not at all, with our line or without. False, with errno, on failure. */
bool sw_rc_file_save(const struct sw_rc_file *rc, bool enabled);

#endif
