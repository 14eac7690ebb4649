/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Nothing says where a coroutine's stack ends, unless the program registers it. Having the kernel
 * copy it is safe but slow. So a walk takes such a stack a page at a time, upwards from the page of
 * its real sp, and reads the next page directly if two things hold:
 *
 *   - an earlier walk found a genuine return address there, so it is likely to be this stack still;
 *   - the kernel confirms that it is readable now, which is its cheapest system call.
 *
 * The second keeps junk from causing a fault. The first keeps a walk out of other memory, which
 * another thread could unmap just after the kernel's answer. Signal-safe.
 */
#ifndef SW_LIB_PROCESS_STACK_PAGES_H
#define SW_LIB_PROCESS_STACK_PAGES_H

#include "lib/cpu/native.h"

#include <stdbool.h>

/* From a real sp to the end of the page that holds `in_use`, a live word above it. */
SW_INLINE struct sw_range sw_first_stack_page(sw_addr sp, sw_addr in_use)
{
	return (struct sw_range){ sp, (in_use | (SW_PAGE_SIZE - 1)) + 1 - sp };
}

/* Notes that a genuine return address was read from this slot, in a frame that starts at `sp`. */
void sw_note_stack_pages(sw_addr sp, sw_addr slot);

/*
 * Makes a stack that ends at a page boundary reach up to the word at an address. False if that is
 * not safe, or the word is not beyond its end.
 */
bool sw_extend_stack(struct sw_range *stack, sw_addr address);

#endif
