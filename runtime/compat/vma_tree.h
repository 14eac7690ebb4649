/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Searches the kernel's tree of a process's mappings without its lock. The tree may be changing, so
 * the result is only a candidate: it may be null, stale or junk, and the caller must check it.
 */
#ifndef SW_COMPAT_VMA_TREE_H
#define SW_COMPAT_VMA_TREE_H

#include <linux/mm.h>

#include "../peek.h"
#include "stapwind_features.h"

/* Is somebody changing the tree? The lock has no public test for its writer. */
static inline bool sw_mappings_are_locked(const struct mm_struct *mm)
{
#ifdef CONFIG_PREEMPT_RT
	return atomic_read(&mm->mmap_lock.rwbase.readers) == WRITER_BIAS;
#else
	return atomic_long_read(&mm->mmap_lock.count) & 1;
#endif
}

static __always_inline bool sw_vma_holds(const struct vm_area_struct *vma, unsigned long address)
{
	unsigned long start, end;

	return SW_PEEK(&start, vma->vm_start) && SW_READ(&end, vma->vm_end) && address >= start &&
	       address < end;
}

#ifdef SW_HAVE_MAPLE_TREE
#define SW_MAX_MAPLE_DEPTH 16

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

/* A leaf may be rewritten in place. While its pivots and slots disagree, the VMAs still tell. */
static noinline void *sw_search_whole_leaf(const struct maple_node *leaf, unsigned long address)
{
	void *entry;

	for (unsigned i = 0; i < ARRAY_SIZE(leaf->mr64.slot); i++)
		if (SW_READ(&entry, leaf->mr64.slot[i]) && sw_vma_holds(entry, address))
			return entry;
	return NULL;
}

static __always_inline const struct vm_area_struct *
sw_search_vma_tree(struct mm_struct *mm, unsigned long address, bool is_changing)
{
	void *entry = READ_ONCE(mm->mm_mt.ma_root);

	for (unsigned depth = 0; depth < SW_MAX_MAPLE_DEPTH; depth++) {
		const struct maple_node *node = (void *)((unsigned long)entry & ~MAPLE_NODE_MASK);
		unsigned type =
			(unsigned long)entry >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK;

		if (!sw_is_kernel_memory(node))
			break;
		if (is_changing && type == maple_leaf_64)
			return sw_search_whole_leaf(node, address);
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
#else
/* A red-black tree is at most twice as deep as a balanced one. */
#define SW_MAX_RED_BLACK_DEPTH 64

static __always_inline const struct vm_area_struct *
sw_search_vma_tree(struct mm_struct *mm, unsigned long address, bool is_changing)
{
	const struct rb_node *node = READ_ONCE(mm->mm_rb.rb_node);

	for (unsigned depth = 0; depth < SW_MAX_RED_BLACK_DEPTH && sw_is_kernel_memory(node);
	     depth++) {
		const struct vm_area_struct *vma = rb_entry(node, struct vm_area_struct, vm_rb);
		unsigned long start, end;

		if (!SW_READ(&start, vma->vm_start) || !SW_READ(&end, vma->vm_end))
			break;
		if (address >= start && address < end)
			return vma;
		if (!SW_READ(&node, *(address < start ? &node->rb_left : &node->rb_right)))
			break;
	}
	return NULL;
}
#endif

#endif
