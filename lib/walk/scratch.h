/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A walk may run on a small signal stack and may not call malloc. So it borrows its larger working
 * storage from a static pool of slots, without a lock. Signal-safe.
 */
#ifndef SW_LIB_WALK_SCRATCH_H
#define SW_LIB_WALK_SCRATCH_H

#include "lib/process/memory.h"

#define SW_SCRATCH_BITS 6
#define SW_SCRATCH_SLOTS (1U << SW_SCRATCH_BITS)

/* The first member of each slot. All zeroes is free. */
struct sw_scratch {
	_Alignas(64) bool is_taken;
};

/*
 * Takes one of SW_SCRATCH_SLOTS slots of `size` bytes, mostly the same for a thread. If all are
 * taken (a walk that longjmp abandons keeps its slot) it maps another. Null if that fails.
 */
SW_INLINE void *sw_scratch_take(void *slots, size_t size)
{
	size_t first = (size_t)(sw_thread_pointer() * SW_GOLDEN_RATIO >> (64 - SW_SCRATCH_BITS));

	for (size_t i = 0; i < SW_SCRATCH_SLOTS; i++) {
		struct sw_scratch *slot =
			(void *)((char *)slots + (first + i) % SW_SCRATCH_SLOTS * size);

		if (!__atomic_test_and_set(&slot->is_taken, __ATOMIC_ACQUIRE))
			return slot;
	}
	return sw_map_zeroes(size);
}

SW_INLINE void sw_scratch_return(struct sw_scratch *slot, size_t size)
{
	if (__atomic_load_n(&slot->is_taken, __ATOMIC_RELAXED))
		__atomic_clear(&slot->is_taken, __ATOMIC_RELEASE);
	else
		sw_unmap(slot, size);
}

#endif
