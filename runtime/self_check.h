/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The runtime reads the kernel's private structures without their locks, and a vendor's kernel may
 * compile and yet differ. So each such read is compared with the kernel's own answer when the
 * module loads, and what disagrees is switched off. The ORC check is with the x86 glue.
 */
#ifndef SW_SELF_CHECK_H
#define SW_SELF_CHECK_H

/* Runs in stapio, once the modules are listed and before any probe. May sleep. */
static int sw_self_check(void);

#endif
