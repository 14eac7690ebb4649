/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the return addresses that kretprobes and function_graph have replaced.
 *
 * Each hook records a key for its frame. When several take one frame, in any order, each later
 * one saves an earlier one's trampoline: the one record with that key that holds no trampoline
 * has the real address. Counting trampolines instead would go wrong in a return handler, whose own
 * record is still listed.
 */
#ifndef SW_KERNEL_RETURN_HOOKS_H
#define SW_KERNEL_RETURN_HOOKS_H

#include "../walker.h"

/* In a return handler, the first record is that of the frame which has just returned. */
static void sw_note_returning_frame(struct sw_walker *walker);

/* If *pc is a trampoline, replaces it with the real return address. False if that is not found. */
static sw_bool sw_kernel_unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc);

#endif
