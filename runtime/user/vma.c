/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "vma.h"

#include "../compat/vma_tree.h"
#include "../peek.h"
#include "../switches.h"

/* So many misses in a row, with no writer in sight, mean that nothing is mapped there. */
#define SW_QUIET_VMA_MISSES 3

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

static __always_inline bool sw_try_vma(unsigned long address, struct sw_vma *vma, bool is_changing)
{
	struct mm_struct *owner = current->mm;
	const struct vm_area_struct *source = sw_search_vma_tree(owner, address, is_changing);

	if (!sw_is_kernel_memory(source) || !sw_copy_vma(owner, source, vma))
		return false;
	smp_rmb();
	return address >= vma->start && address < vma->end && sw_vma_is_still(owner, source, vma);
}

static noinline bool sw_retry_vma(unsigned long address, struct sw_vma *vma,
				  struct sw_vma_patience *patience)
{
	for (unsigned quiet_misses = 0; quiet_misses < SW_QUIET_VMA_MISSES;) {
		bool is_changing = sw_mappings_are_locked(current->mm);

		smp_rmb();
		if (sw_try_vma(address, vma, is_changing))
			return true;
		smp_rmb();
		if (!is_changing && !sw_mappings_are_locked(current->mm)) {
			quiet_misses++;
		} else if (patience->retries_left) {
			patience->retries_left--;
			quiet_misses = 0;
			cpu_relax();
		} else {
			patience->has_given_up = true;
			break;
		}
	}
	return false;
}

static bool sw_find_vma(unsigned long address, struct sw_vma *vma, struct sw_vma_patience *patience)
{
	if (!address || address >= TASK_SIZE_MAX || sw_is_off(SW_SWITCH_USER_STACKS))
		return false;
	return likely(sw_try_vma(address, vma, false)) || sw_retry_vma(address, vma, patience);
}

static bool sw_is_special(const struct sw_vma *vma, const char *wanted)
{
	const struct vm_special_mapping *special = vma->private_data;
	const char *name;
	char text[24];

	return !vma->file && SW_PEEK(&name, special->name) && sw_is_kernel_memory(name) &&
	       !copy_from_kernel_nofault(text, name, strlen(wanted) + 1) &&
	       !memcmp(text, wanted, strlen(wanted) + 1);
}
