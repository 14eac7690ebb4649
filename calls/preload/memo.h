/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the node of any stack, on the evidence of the stack alone. Signal-safe. */
#ifndef SW_CALLS_PRELOAD_MEMO_H
#define SW_CALLS_PRELOAD_MEMO_H

#include "calls/preload/sites.h"

/* The stack of a frame that is among the caller's own. 0 if there is no room for it. */
sw_u32 sw_calls_number(const struct sw_calls_place *place);

/* Frees what the calling thread has remembered. */
void sw_calls_drop_memos(void);

#endif
