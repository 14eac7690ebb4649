/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "vma.h"

#include <linux/maple_tree.h>

#include "../peek.h"

#define SW_MAX_MAPLE_DEPTH 16
#define SW_VMA_ATTEMPTS 4

static __always_inline void *sw_maple_slot(const unsigned long *pivots, unsigned pivot_count,
					   void *const *slots, unsigned long address)
{
	unsigned long pivot;
	unsigned i;
	void *entry;

	/* A slot holds the addresses up to its pivot; a later pivot of 0 is the node's end. */
#pragma GCC unroll 15
	for (i = 0; i < pivot_count; i++) {
		if (!SW_READ(&pivot, pivots[i]))
			return NULL;
		if (pivot - 1 >= address - 1)
			break;
	}
	return SW_READ(&entry, slots[i]) ? entry : NULL;
}

static const struct vm_area_struct *sw_maple_lookup(struct mm_struct *mm, unsigned long address)
{
	void *entry = READ_ONCE(mm->mm_mt.ma_root);

	for (unsigned depth = 0; depth < SW_MAX_MAPLE_DEPTH; depth++) {
		const struct maple_node *node = (void *)((unsigned long)entry & ~MAPLE_NODE_MASK);
		unsigned type =
			(unsigned long)entry >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK;

		if (!sw_is_kernel_memory(node))
			break;
		if (type == maple_arange_64)
			entry = sw_maple_slot(node->ma64.pivot, ARRAY_SIZE(node->ma64.pivot),
					      node->ma64.slot, address);
		else
			entry = sw_maple_slot(node->mr64.pivot, ARRAY_SIZE(node->mr64.pivot),
					      node->mr64.slot, address);
		if (type == maple_leaf_64)
			return entry;
	}
	return NULL;
}

static __always_inline bool sw_copy_vma(const struct mm_struct *owner,
					const struct vm_area_struct *source, struct sw_vma *vma)
{
	struct mm_struct *mm;

	return SW_READ(&vma->start, source->vm_start) && SW_READ(&vma->end, source->vm_end) &&
	       SW_READ(&vma->flags, source->vm_flags) &&
	       SW_READ(&vma->page_offset, source->vm_pgoff) &&
	       SW_READ(&vma->file, source->vm_file) &&
	       SW_READ(&vma->private_data, source->vm_private_data) &&
	       SW_READ(&mm, source->vm_mm) && mm == owner;
}

static __always_inline bool sw_vma_is_still(const struct mm_struct *owner,
					    const struct vm_area_struct *source,
					    const struct sw_vma *vma)
{
	unsigned long start, page_offset;
	struct mm_struct *mm;
	struct file *file;

	return SW_READ(&start, source->vm_start) && start == vma->start &&
	       SW_READ(&page_offset, source->vm_pgoff) && page_offset == vma->page_offset &&
	       SW_READ(&file, source->vm_file) && file == vma->file &&
	       SW_READ(&mm, source->vm_mm) && mm == owner;
}

static bool sw_find_vma(unsigned long address, struct sw_vma *vma)
{
	struct mm_struct *owner = current->mm;

	if (!address || address >= TASK_SIZE_MAX)
		return false;
	for (unsigned attempt = 0; attempt < SW_VMA_ATTEMPTS; attempt++) {
		const struct vm_area_struct *source = sw_maple_lookup(owner, address);

		if (!sw_is_kernel_memory(source) || !sw_copy_vma(owner, source, vma))
			continue;
		smp_rmb();
		if (address >= vma->start && address < vma->end &&
		    sw_vma_is_still(owner, source, vma))
			return true;
	}
	return false;
}

static bool sw_is_special(const struct sw_vma *vma, const char *wanted)
{
	const struct vm_special_mapping *special = vma->private_data;
	const char *name;
	char text[16];

	return !vma->file && SW_PEEK(&name, special->name) && sw_is_kernel_memory(name) &&
	       !copy_from_kernel_nofault(text, name, strlen(wanted) + 1) &&
	       !memcmp(text, wanted, strlen(wanted) + 1);
}
