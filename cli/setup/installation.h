/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where Stapwind's files are installed, and the options that make stap use them. stap caches
 * modules by their options and does not know of our files, so one of the options changes whenever
 * the installation does.
 */
#ifndef SW_CLI_SETUP_INSTALLATION_H
#define SW_CLI_SETUP_INSTALLATION_H

#include <stdbool.h>

#define SW_HOOK SW_DATADIR "/runtime/hook.mk"
#define SW_TAPSETS SW_DATADIR "/tapsets"
/* A hash is appended to this name, so an older line in the rc file defines a different macro. */
#define SW_STAMP_MACRO "STAPWIND_BUILD"
/* The mark is a file below SW_DATADIR that `make install` names after a hash of the rest. */
#define SW_MARK_PATTERN "/installed/id=*"

/* Whether make and the shell take it as plain text without quotes, as kbuild needs. */
bool sw_is_plain_path(const char *path);

/* Null, or why stap cannot use this installation. */
const char *sw_installation_fault(void);

#define SW_STAP_OPTION_COUNT 3

/* The hook, the tapsets, and the option that changes with the installation. Do not free them. */
char **sw_stap_options(void);

/* The same options as a line of stap's rc file, from malloc. */
char *sw_rc_line(void);

/* The path, to free, of one of our libraries for LD_PRELOAD. Null after reporting why not. */
char *sw_find_preload(const char *name);

#endif
