/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where this installation, and the kernel's files, are; and the options that point stap at it. */
#ifndef SW_CLI_INSTALLATION_H
#define SW_CLI_INSTALLATION_H

#include <stdint.h>

#define SW_HOOK SW_DATADIR "/runtime/hook.mk"
#define SW_TAPSETS SW_DATADIR "/tapsets"
/* Tells our line of stap's rc file from the rest. */
#define SW_STAMP_MACRO "STAPWIND_BUILD="

/* Null, or why stap cannot use this installation. */
const char *sw_installation_fault(void);

/* A number that changes with the program and its runtime. */
uint64_t sw_installation_stamp(void);

#define SW_STAP_OPTION_COUNT 3

/* stap's cache does not look at our files, so the options carry the stamp. The result is static. */
char **sw_stap_options(void);

/* A vmlinux with symbols, from malloc, or null. */
char *sw_find_vmlinux(const char *build_tree, const char *release);

#endif
