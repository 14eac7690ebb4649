/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Tells the user, once for each object, why a stack stopped being exact there and what to do about
 * it. Safe in a probe.
 */
#ifndef SW_WARNINGS_H
#define SW_WARNINGS_H

#include "objects.h"
#include "walker.h"

static bool sw_is_first_warning(int *warned);
static void sw_warn_of_user_gap(struct sw_walker *walker);

/* False if its table was not made without one that is there. */
static bool sw_warn_of_skipped_debug_file(struct sw_object *object);

/* The kernel has its own unwind data, so only a module that was built without it gets advice. */
static void sw_warn_of_kernel_gap(struct sw_walker *walker);

#endif
