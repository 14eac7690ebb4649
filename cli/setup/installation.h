/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where this installation, and the kernel's files, are; and the options that point stap at it. */
#ifndef SW_CLI_SETUP_INSTALLATION_H
#define SW_CLI_SETUP_INSTALLATION_H

#include <stdbool.h>

#define SW_HOOK SW_DATADIR "/runtime/hook.mk"
#define SW_TAPSETS SW_DATADIR "/tapsets"
/* The stamp ends its name, so that an rc file with an older one causes no redefinition. */
#define SW_STAMP_MACRO "STAPWIND_BUILD"
/* Follows SW_DATADIR. `make install` leaves one such file, named after a hash of all it installs.
 */
#define SW_MARK_PATTERN "/installed/id=*"

/* Whether make and the shell take it as plain text without quotes, as kbuild needs. */
bool sw_is_plain_path(const char *path);

/* Null, or why stap cannot use this installation. */
const char *sw_installation_fault(void);

#define SW_STAP_OPTION_COUNT 3

/* stap's cache looks at options but not at our files, so the last stands for those. Static. */
char **sw_stap_options(void);

/* The same options as a line of stap's rc file, from malloc. */
char *sw_rc_line(void);

/* The path, to free, of one of our libraries for LD_PRELOAD. Null after reporting why not. */
char *sw_find_preload(const char *name);

#endif
