/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the current process's mapping at an address, from any context.
 *
 * A probe cannot wait for mmap_lock, and often could not get it: its own task or a busy sibling
 * holds it. A map kept from events is no better, as they get lost. So this reads the kernel's own
 * tree without the lock, through reads that cannot fault, and believes only a VMA that
 * belongs to this mm, holds the address and reads the same twice. The kernel's own look-up is no
 * option: it would spin for ever on a tree whose writer this probe has interrupted.
 */
#ifndef SW_USER_VMA_H
#define SW_USER_VMA_H

struct sw_vma {
	unsigned long start, end, flags, page_offset;
	struct file *file;
	void *private_data;
};

/* False if the VMA is not the owner's. */
static __always_inline bool sw_copy_vma(const struct mm_struct *owner,
					const struct vm_area_struct *source, struct sw_vma *vma);

/*
 * How long look-ups may wait for another thread that is changing the mappings. That takes it a
 * microsecond or two, unless it is interrupted. A retry is some 200 instructions.
 */
struct sw_vma_patience {
	unsigned retries_left;
	bool has_given_up;
};

/* The first is shared by the look-ups of a walk. The second is for an address that may be junk. */
#define SW_LONG_PATIENCE ((struct sw_vma_patience){ 1024 })
#define SW_SHORT_PATIENCE ((struct sw_vma_patience){ 4 })

/* False if the address is not mapped, or it gave up. There must be a current->mm. */
static bool sw_find_vma(unsigned long address, struct sw_vma *vma,
			struct sw_vma_patience *patience);

/* Is it the mapping that the kernel makes under this name, which has at most 23 characters? */
static bool sw_is_special(const struct sw_vma *vma, const char *wanted);

#endif
