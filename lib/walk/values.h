/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Turns the core's numbers, which may change, into those of stapwind.h, which are fixed for good.
 */
#ifndef SW_LIB_WALK_VALUES_H
#define SW_LIB_WALK_VALUES_H

#include "lib/cpu/native.h"
#include "lib/stapwind.h"

enum stapwind_stop sw_public_stop(enum sw_stop stop);
struct stapwind_frame sw_public_frame(sw_addr pc, unsigned mark);

#endif
