/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Stapwind enters a module's build through one option of stap, which names a makefile: the hook.
 * Some set-ups defeat that, because another option replaces the hook or the module is built on a
 * compile server. These functions recognise them, for `enable`, `stap` and `doctor`.
 */
#ifndef SW_CLI_SETUP_CONFLICTS_H
#define SW_CLI_SETUP_CONFLICTS_H

#include "cli/setup/rc_file.h"

/* Each gives null, or the cause and its remedy, from malloc. `words` are stap's options. */
char *sw_makefiles_conflict(char **words);
char *sw_server_conflict(char **words);

/* The same, if `sudo stap` and plain `stap` read different files and the other is not enabled. */
char *sw_sudo_conflict(const struct sw_rc_file *rc);

/* Whether the options name this installation's hook. */
bool sw_names_hook(char **words);

bool sw_is_in_group(const char *name);

/* Whether the first line of a file, such as a setting in /sys, has this text in it. */
bool sw_setting_contains(const char *path, const char *text);

#endif
