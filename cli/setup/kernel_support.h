/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Asks runtime/hook.mk, through kbuild, whether it would put Stapwind into a script's module. */
#ifndef SW_CLI_SETUP_KERNEL_SUPPORT_H
#define SW_CLI_SETUP_KERNEL_SUPPORT_H

/* Null if it would; else why not, from malloc. `stap_runtime` is SystemTap's runtime folder. */
char *sw_ask_hook(const char *kernel_tree, const char *stap_runtime);

#endif
