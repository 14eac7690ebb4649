/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The core and stapwind.h each number the stop reasons, methods and flags. The core's numbers may
 * change, while the public ones are part of the ABI, so these functions convert them.
 */
#ifndef SW_LIB_WALK_VALUES_H
#define SW_LIB_WALK_VALUES_H

#include "lib/cpu/native.h"
#include "lib/stapwind.h"

/* A reason that only the library has: it found no room for a walk's working storage. */
#define SW_STOP_NO_MEMORY SW_STOP_COUNT

enum stapwind_stop sw_public_stop(enum sw_stop stop);
struct stapwind_frame sw_public_frame(sw_addr pc, unsigned mark);

#endif
