/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The walk behind stapwind_backtrace, for other entry points of the library that need a list of
 * addresses. state.h describes how a walk proceeds.
 */
#ifndef SW_LIB_WALK_BACKTRACE_H
#define SW_LIB_WALK_BACKTRACE_H

#include "lib/walk/state.h"

/* As stapwind_backtrace, from the caller of another entry point. */
struct sw_outcome sw_walk_addresses(const struct sw_caller *caller, void **pcs, int max);

#endif
