/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A set of address ranges that do not overlap, each with some bytes of its own. Readers are
 * signal-safe and wait for nobody. Writers take a lock, but never wait for a reader: a garbage
 * collector may have stopped one in the middle of a walk.
 */
#ifndef SW_LIB_PROCESS_REGISTRY_H
#define SW_LIB_PROCESS_REGISTRY_H

#include "lib/cpu/native.h"

#include <stdbool.h>

#define SW_REGISTRY_LEVELS 12

/* A skip list. All zeroes is empty. */
struct sw_registry {
	struct sw_registered *first[SW_REGISTRY_LEVELS];
};

struct sw_registered {
	struct sw_range range;
	void *payload;
	struct sw_registered *next_retired;
	unsigned levels;
	struct sw_registered *next[];
};

/* An entry that is in no registry yet, for the caller to fill in or to free(); or null. */
struct sw_registered *sw_registered_create(struct sw_range range, size_t payload_size);

/* These return 0 or a negative errno value. Adding takes over the entry, even if it fails. */
int sw_registry_add(struct sw_registry *registry, struct sw_registered *entry);
int sw_registry_remove(struct sw_registry *registry, sw_addr start);

SW_INLINE bool sw_registry_is_empty(const struct sw_registry *registry)
{
	return !__atomic_load_n(&registry->first[0], __ATOMIC_RELAXED);
}

/* The entry that holds an address. Unless it is null, it lasts until sw_registry_release. */
const struct sw_registered *sw_registry_hold(struct sw_registry *registry, sw_addr address);
void sw_registry_release(void);

#endif
