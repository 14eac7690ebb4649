/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The process's rule cache, which all threads share, and how a walk finds a frame's key in it. Only
 * the loader knows which object is at an address now, so a walk asks once for each object.
 */
#ifndef SW_LIB_WALK_RULES_H
#define SW_LIB_WALK_RULES_H

#include "lib/walk/state.h"

extern struct sw_rule_cache sw_process_rules __attribute__((__visibility__("hidden")));

/* Makes backtrace->keys those of a return address. False if its rule must not be cached. */
bool sw_choose_keys(struct sw_backtrace *backtrace, sw_addr pc);

/* The cached rule of a frame, or 0. It sets backtrace->keys too. */
sw_compact_rule sw_find_cached_rule(struct sw_backtrace *backtrace, sw_addr pc, unsigned mark);

#endif
