/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A damaged stack can lead a walk to any address, and the walk must not fault there. These
 * functions ask the kernel what is mapped, or have it do the reading. They make system calls
 * directly, so all are signal-safe and keep errno.
 */
#ifndef SW_LIB_PROCESS_MEMORY_H
#define SW_LIB_PROCESS_MEMORY_H

#include "lib/cpu/native.h"

#include <stdbool.h>

typedef uintptr_t sw_unaligned_word __attribute__((__aligned__(1), __may_alias__));

/* Reads memory that is known to be there. */
SW_INLINE sw_addr sw_load(sw_addr address)
{
	return *(const sw_unaligned_word *)sw_pointer(address);
}

SW_INLINE sw_u64 sw_load_u64(sw_addr address)
{
	sw_u64 value;

	__builtin_memcpy(&value, sw_pointer(address), sizeof(value));
	return value;
}

/* Is it not empty, and in the part of the address space that a process may use? */
SW_INLINE bool sw_is_user_range(struct sw_range range)
{
	return range.start && range.size &&
	       sw_range_has((struct sw_range){ 0, UINTPTR_MAX & INT64_MAX }, range.start,
			    range.size);
}

/* Has the kernel copy up to a page from any address, so that a fault is only a failure. */
bool sw_copy_safely(void *to, sw_addr from, size_t size);

/* The cheapest test, though its answer may be stale by the time of the read. */
bool sw_is_word_readable(sw_addr address);

/* Each is false if the kernel cannot tell. The second faults the pages in. */
bool sw_is_mapped(sw_addr start, sw_addr end);
bool sw_is_readable(sw_addr start, sw_addr end);

/* Zeroes that take no memory until they are touched, or null. */
void *sw_map_zeroes(size_t size);
void sw_unmap(void *start, size_t size);

/* An entry of the auxiliary vector, or 0. */
uintptr_t sw_auxiliary_value(unsigned long type);

struct sw_mapping {
	struct sw_range range;
	sw_u64 file_offset;
	bool is_executable;
	/* Private, and here so that it need not be on the stack. */
	struct sw_maps_reader {
		int fd;
		unsigned next, end;
		char bytes[1024];
	} reader;
};

/*
 * Reads /proc/self/maps for the mapping, or else the gap, that holds an address. `path` gets as
 * much of its name as fits, and may be null. False if the file cannot be read.
 */
bool sw_find_mapping(sw_addr address, struct sw_mapping *mapping, char *path, size_t path_size);

#endif
