/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Code from a JIT belongs to no ELF object, so the program registers its unwind data with
 * stapwind_register_code. These are a walk's look-ups in that registry. Each returns false for an
 * address that is not registered. Signal-safe.
 */
#ifndef SW_LIB_PROCESS_JIT_H
#define SW_LIB_PROCESS_JIT_H

#include "lib/process/registry.h"
#include "lib/process/keys.h"

extern struct sw_registry sw_registered_code __attribute__((__visibility__("hidden")));

/* A quick test, for the many programs that generate no code. */
SW_INLINE bool sw_jit_is_used(void)
{
	return !sw_registry_is_empty(&sw_registered_code);
}

/* The range is empty if the code's rules cannot be cached. */
bool sw_jit_keys(sw_addr address, struct sw_keys *keys);

bool sw_jit_rule(sw_addr site, struct sw_rule *rule);

#endif
