/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Only runtime/hook.mk decides which kernels and SystemTaps are supported. To get its answer
 * without building a script, this starts a module's build and stops it as soon as the hook has
 * decided.
 */
#ifndef SW_CLI_SETUP_KERNEL_SUPPORT_H
#define SW_CLI_SETUP_KERNEL_SUPPORT_H

/* Null if it would; else why not, from malloc. `stap_runtime` is SystemTap's runtime folder. */
char *sw_ask_hook(const char *kernel_tree, const char *stap_runtime);

#endif
