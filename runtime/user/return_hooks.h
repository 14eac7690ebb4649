/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Undoes what uprobes does to the current thread. It replaces return addresses with a trampoline's,
 * and runs a probed instruction at another address. Safe in a probe.
 */
#ifndef SW_USER_RETURN_HOOKS_H
#define SW_USER_RETURN_HOOKS_H

#include "../walker.h"

/* The trampoline is the first byte of the process's uprobe area. */
static bool sw_is_user_trampoline(struct sw_walker *walker, unsigned long pc);

/* If *pc is the trampoline, replaces it with the real return address. False if that is not found.
 */
static sw_bool sw_user_unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc);

/* Where the thread stands in its own code, if uprobes is just now trapping or stepping it. */
static unsigned long sw_undisplaced_pc(unsigned long pc);

#endif
