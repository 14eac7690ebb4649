/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Whether a kernel and a SystemTap are supported is decided by what compiles. So this builds a
 * small script with them, which takes some seconds. Nothing is loaded.
 */
#ifndef SW_CLI_SETUP_KERNEL_SUPPORT_H
#define SW_CLI_SETUP_KERNEL_SUPPORT_H

/* Null if the script got Stapwind; else why not, from malloc. */
char *sw_ask_hook(const char *kernel_tree);

#endif
