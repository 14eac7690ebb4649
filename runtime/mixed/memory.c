/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The reads of languages/interpreter.h, from the current process. Page faults must be disabled. */
#include "stack.h"

#include "../peek.h"
#include "../user/page_cache.h"

static void sw_forget_readable_ranges(struct sw_mixed_stack *mixed)
{
	mixed->lookups = 0;
	memset(mixed->last_ranges, 0, sizeof(mixed->last_ranges));
	for (unsigned i = 0; i < SW_REMEMBERED_RANGES; i++)
		mixed->ranges[i].start = mixed->ranges[i].end = 0;
}

/* A junk pointer must not lead us into a device's registers. */
static noinline const struct sw_vma *sw_look_up_readable_range(struct sw_mixed_stack *mixed,
							       sw_addr address)
{
	struct sw_vma *vma = &mixed->ranges[mixed->lookups++ % SW_REMEMBERED_RANGES];

	if (sw_find_vma(address, vma, &SW_SHORT_PATIENCE) && !(vma->flags & (VM_IO | VM_PFNMAP)))
		return vma;
	vma->start = vma->end = 0;
	return NULL;
}

static __always_inline const struct sw_vma *sw_readable_range(struct sw_mixed_stack *mixed,
							      sw_addr address)
{
	const struct sw_vma *vma = mixed->ranges;

	while (address < vma->start || address >= vma->end)
		if (++vma == mixed->ranges + SW_REMEMBERED_RANGES)
			return sw_look_up_readable_range(mixed, address);
	return vma;
}

/* The rest of a mapping is the user's as much as its first byte. */
static __always_inline bool sw_begin_loads(sw_addr address)
{
	return user_access_begin((const void __user *)SW_POINTER(address), 1);
}

static noinline bool sw_turn_to_range(struct sw_mixed_stack *mixed, sw_addr address, unsigned size,
				      enum sw_remote_kind kind)
{
	const struct sw_vma *vma = sw_readable_range(mixed, address);

	if (vma)
		mixed->last_ranges[kind] = (struct sw_range){ vma->start, vma->end - vma->start };
	return sw_range_has(mixed->last_ranges[kind], address, size);
}

SW_INLINE sw_bool sw_open_remote(struct sw_memory *memory, sw_addr address, unsigned size,
				 enum sw_remote_kind kind)
{
	struct sw_mixed_stack *mixed = container_of(memory, struct sw_mixed_stack, memory);

	return (likely(sw_range_has(mixed->last_ranges[kind], address, size)) ||
		sw_turn_to_range(mixed, address, size, kind)) &&
	       sw_begin_loads(address);
}

SW_INLINE sw_bool sw_load_remote(struct sw_memory *memory, sw_addr address, sw_u64 *word)
{
	unsigned long loaded;

	unsafe_get_user(loaded, (const unsigned long __user *)SW_POINTER(address), fault);
	*word = loaded;
	return true;
fault:
	return false;
}

SW_INLINE void sw_close_remote(void)
{
	user_access_end();
}

static noinline bool sw_read_any_bytes(struct sw_mixed_stack *mixed, const struct sw_vma *vma,
				       sw_addr address, void *bytes, unsigned size)
{
	struct address_space *space;

	if (!access_ok(SW_POINTER(address), size))
		return false;
	if (unlikely(size > vma->end - address))
		return sw_readable_range(mixed, vma->end) &&
		       !raw_copy_from_user(bytes, SW_POINTER(address), size);
	/* The interpreter's constants may be in a page that this process has never touched. */
	return !raw_copy_from_user(bytes, SW_POINTER(address), size) ||
	       (vma->file && SW_PEEK(&space, vma->file->f_mapping) &&
		sw_read_page_cache(space,
				   address - vma->start + ((u64)vma->page_offset << PAGE_SHIFT),
				   bytes, size));
}

SW_INLINE sw_bool sw_read_remote(struct sw_memory *memory, sw_addr address, void *bytes,
				 unsigned size)
{
	struct sw_mixed_stack *mixed = container_of(memory, struct sw_mixed_stack, memory);
	const struct sw_vma *vma = sw_readable_range(mixed, address);

	if (vma && !(size % sizeof(u64)) && size <= vma->end - address && sw_begin_loads(address)) {
		unsigned done = 0;

		while (done < size && sw_load_remote(memory, address + done, bytes + done))
			done += sizeof(u64);
		sw_close_remote();
		if (likely(done == size))
			return true;
	}
	return vma && sw_read_any_bytes(mixed, vma, address, bytes, size);
}
