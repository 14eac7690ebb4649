/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds a caller where no rule does. Internal to the core. */
#ifndef SW_GUESS_H
#define SW_GUESS_H

#include "walk.h"

/*
 * Looks for the caller of the walk's current frame. On success sets its pc and what is known of
 * its registers (sp always), the address that the pc was read from, and the method.
 */
SW_API sw_bool sw_guess_caller(struct sw_walk *walk, struct sw_registers *caller,
			       sw_addr *return_slot, enum sw_method *method);

#endif
