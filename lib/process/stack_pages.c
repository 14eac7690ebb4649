/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/stack_pages.h"
#include "lib/process/memory.h"

/* Across a larger frame, asking about each page costs more than having one copied. */
#define MAX_STRIDE (32 * SW_PAGE_SIZE)
#define PLACE_BITS 14

/* The low bits of page numbers. One that is overwritten costs a copy. */
static sw_u32 noted_pages[1U << PLACE_BITS];

static sw_u32 *place_of(sw_addr page)
{
	return &noted_pages[page * SW_GOLDEN_RATIO >> (64 - PLACE_BITS)];
}

static bool is_noted(sw_addr page)
{
	return __atomic_load_n(place_of(page), __ATOMIC_RELAXED) == (sw_u32)page;
}

void sw_note_stack_pages(sw_addr sp, sw_addr slot)
{
	if (slot - sp > MAX_STRIDE)
		return;
	for (sw_addr page = sp / SW_PAGE_SIZE; page <= slot / SW_PAGE_SIZE; page++)
		if (!is_noted(page))
			__atomic_store_n(place_of(page), (sw_u32)page, __ATOMIC_RELAXED);
}

bool sw_extend_stack(struct sw_range *stack, sw_addr address)
{
	const sw_addr last = address + SW_WORD_SIZE - 1;
	sw_addr end = stack->start + stack->size;

	if (address < stack->start || last - end >= MAX_STRIDE)
		return false;
	for (; end <= last && is_noted(end / SW_PAGE_SIZE) && sw_is_word_readable(end);
	     end += SW_PAGE_SIZE)
		stack->size += SW_PAGE_SIZE;
	return end > last;
}
