/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Goes from an address of the current process to its file, object and span. Nothing is kept from
 * one probe to the next, so nothing can go stale. Safe in a probe.
 */
#ifndef SW_USER_MAPPINGS_H
#define SW_USER_MAPPINGS_H

#include "../walker.h"

/* False for a kernel thread. */
static bool sw_has_user_side(void);

/* False if the address is not mapped. Asks for a late table if its code has none. */
static bool sw_read_mapping(unsigned long address, struct sw_mapping *mapping);

/* These two need a user walk that has started. */
static __always_inline bool sw_find_vma_in_walk(struct sw_walker *walker, unsigned long address,
						struct sw_vma *vma);

/* Null if the address is not executable. The result lasts until the next call. */
static const struct sw_mapping *sw_code_mapping(struct sw_walker *walker, unsigned long address);

static u64 sw_offset_in_file(const struct sw_mapping *mapping, unsigned long address);

/* Does its table serve the walk's CPU? The mapping may be null. */
static bool sw_mapping_has_rules(const struct sw_walk *walk, const struct sw_mapping *mapping);

#endif
