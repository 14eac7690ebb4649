/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads of kernel structures that we hold no lock on and no reference to. A stale or wild pointer
 * makes the read fail or return junk, never fault: the caller must check what it got.
 */
#ifndef SW_PEEK_H
#define SW_PEEK_H

#include <linux/uaccess.h>

#include "unwind/walk.h"

#define SW_POINTER(address) ((void *)(unsigned long)(address))

/* From _stext to the end of the data. */
static struct sw_range sw_kernel_image;

/* Through a variable of its own: gcc 12 crashes on an `asm goto` that writes a struct's member. */
#define SW_READ_AS(type, value, source, fault)                      \
	do {                                                        \
		type scalar;                                        \
		__get_kernel_nofault(&scalar, source, type, fault); \
		*(type *)(value) = scalar;                          \
	} while (0)

/* The address must be canonical, and no device's: merely reading those can have effects. */
static __always_inline bool sw_read_kernel(void *value, const void *source, size_t size)
{
	if (size == sizeof(long))
		SW_READ_AS(unsigned long, value, source, fault);
	else if (size == sizeof(u32))
		SW_READ_AS(u32, value, source, fault);
	else if (size == sizeof(u8))
		SW_READ_AS(u8, value, source, fault);
	else
		return !copy_from_kernel_nofault(value, source, size);
	return true;
fault:
	return false;
}

/* Is it in the direct map, where the kernel allocates its objects, or in the kernel's image? */
static __always_inline bool sw_is_kernel_memory(const void *pointer)
{
	unsigned long address = (unsigned long)pointer;

	return (address >= PAGE_OFFSET && pointer < high_memory) ||
	       address - sw_kernel_image.start < sw_kernel_image.size;
}

/* For a member of a struct whose address has been checked. */
#define SW_READ(destination, lvalue)                                    \
	({                                                              \
		BUILD_BUG_ON(sizeof(*(destination)) != sizeof(lvalue)); \
		sw_read_kernel(destination, &(lvalue), sizeof(lvalue)); \
	})

#define SW_PEEK(destination, lvalue) \
	(sw_is_kernel_memory(&(lvalue)) && SW_READ(destination, lvalue))

#endif
