/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a walk asks about registered code. Each is false for any other address. Signal-safe. */
#ifndef SW_LIB_JIT_H
#define SW_LIB_JIT_H

#include "lib/cache.h"

/* The range is empty if the code's rules cannot be cached. */
bool sw_jit_keys(sw_addr address, struct sw_keys *keys);

bool sw_jit_rule(sw_addr site, struct sw_rule *rule);

#endif
