/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the arm64 and arm32 kernels have in common. */
#include "../../unwind/cpu/arm/descriptor.h"

#define SW_BREAKPOINT_ADVANCE 0

static sw_addr sw_uretprobe_key(const struct sw_return *to)
{
	return to->sp;
}

/* The page of helpers that arm32 programs find at a fixed address. */
static bool sw_is_user_gate(unsigned long address)
{
	return (address & PAGE_MASK) == 0xffff0000;
}

/* Its pages are those of the image in the kernel, in order. */
static struct sw_range sw_vdso_image(const struct mm_struct *mm,
				     const struct vm_special_mapping *special, unsigned long size)
{
	unsigned long last_index = (size >> PAGE_SHIFT) - 1;
	struct page **pages, *first, *last;

	if (!SW_PEEK(&pages, special->pages) || !SW_PEEK(&first, pages[0]) ||
	    !SW_PEEK(&last, pages[last_index]) || last != first + last_index ||
	    !pfn_valid(page_to_pfn(first)))
		return (struct sw_range){};
	return (struct sw_range){ (unsigned long)lowmem_page_address(first), size };
}
