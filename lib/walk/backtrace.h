/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The library's whole walk, for the parts of it that are not its public entry points. */
#ifndef SW_LIB_WALK_BACKTRACE_H
#define SW_LIB_WALK_BACKTRACE_H

#include "lib/walk/state.h"

/* As stapwind_backtrace, from the caller of another entry point. */
struct sw_outcome sw_walk_addresses(const struct sw_caller *caller, void **pcs, int max);

#endif
