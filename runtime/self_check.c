/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "self_check.h"

#include <linux/stacktrace.h>

#include "compat/files.h"
#include "compat/return_hooks.h"
#include "kernel/code.h"
#include "kernel/walk.h"
#include "stacks.h"
#include "switches.h"
#include "user/files.h"
#include "user/page_cache.h"
#include "user/path.h"
#include "user/vma.h"

#define SW_CHECKED_MAPPINGS 256
#define SW_CHECKED_FRAMES 32
#define SW_CHECKED_BYTES 64

/* Too large for the stack. */
struct sw_check_space {
	struct sw_walker walker;
	unsigned long frames[SW_CHECKED_FRAMES];
	unsigned frame_count;
	char ours[SW_PATH_SIZE], kernels[SW_PATH_SIZE];
};

/* Needs mmap_lock. */
static bool sw_finds_vma_as_kernel_does(unsigned long address)
{
	const struct vm_area_struct *kernels = find_vma(current->mm, address);
	struct sw_vma_patience patience = SW_SHORT_PATIENCE;
	struct sw_vma ours;

	if (!kernels || kernels->vm_start > address)
		return !sw_find_vma(address, &ours, &patience);
	return sw_find_vma(address, &ours, &patience) && ours.start == kernels->vm_start &&
	       ours.end == kernels->vm_end && ours.file == kernels->vm_file &&
	       ours.page_offset == kernels->vm_pgoff;
}

/* Gives the file of the first mapping that has one, for fput: that is stapio itself. */
static struct file *sw_check_mappings(void)
{
	const struct vm_area_struct *vma;
	struct file *file = NULL;
	bool agrees = true;

	mmap_read_lock(current->mm);
	vma = find_vma(current->mm, 0);
	for (unsigned i = 0; vma && i < SW_CHECKED_MAPPINGS;
	     i++, vma = find_vma(current->mm, vma->vm_end)) {
		pagefault_disable();
		agrees = agrees && sw_finds_vma_as_kernel_does(vma->vm_start) &&
			 sw_finds_vma_as_kernel_does(vma->vm_end - 1) &&
			 sw_finds_vma_as_kernel_does(vma->vm_end);
		pagefault_enable();
		if (!file && vma->vm_file)
			file = get_file(vma->vm_file);
	}
	mmap_read_unlock(current->mm);
	if (!agrees)
		sw_switch_off(SW_SWITCH_USER_STACKS, "find_vma gives other mappings than we find");
	return file;
}

/* Without the right change time, a rewritten file would keep its old table. */
static void sw_check_inode(void)
{
	/* A file of our own, as an overlay or a file server may answer for another inode. */
	struct file *file = sw_create_memory_file("stapwind");
	struct sw_file_identity identity;
	struct kstat status;

	if (IS_ERR(file))
		return;
	if (!vfs_getattr(&file->f_path, &status, STATX_CTIME, 0) &&
	    (!sw_inode_identity(file_inode(file), &identity) ||
	     !timespec64_equal(&identity.changed, &status.ctime)))
		sw_switch_off(SW_SWITCH_USER_STACKS, "stat gives another change time than we read");
	fput(file);
}

static void sw_check_path(struct sw_check_space *space, struct file *file)
{
	const struct path *path = sw_user_path(file);
	const char *kernels = d_path(path, space->kernels, sizeof(space->kernels));

	pagefault_disable();
	sw_file_path(file, current, space->ours, sizeof(space->ours));
	pagefault_enable();
	if (!IS_ERR(kernels) && !d_unlinked(path->dentry) && strcmp(space->ours, kernels) != 0)
		sw_switch_off(SW_SWITCH_MOUNTS, "d_path gives another path than we build");
}

/* Not finding the page is no fault: it may have been evicted, or never be cached. */
static void sw_check_page_cache(struct sw_check_space *space, struct file *file)
{
	/* It is not the first page, so that the index is checked too. */
	const u64 offset = PAGE_SIZE + SW_CHECKED_BYTES;
	bool is_cached;

	if (!sw_read_file(file, offset, space->kernels, SW_CHECKED_BYTES))
		return;
	pagefault_disable();
	is_cached = sw_read_page_cache(file->f_mapping, offset, space->ours, SW_CHECKED_BYTES);
	pagefault_enable();
	if (is_cached && memcmp(space->ours, space->kernels, SW_CHECKED_BYTES) != 0)
		sw_switch_off(SW_SWITCH_PAGE_CACHE,
			      "a file holds other bytes than we read from its pages");
}

/*
 * Takes both walks, of which the second frames are the return address. It is notrace so that a
 * probe on it is a plain breakpoint, which is far quicker to set and remove than one through
 * ftrace.
 */
static noinline __noclone notrace void sw_take_both_stacks(struct sw_check_space *space)
{
	preempt_disable();
	pagefault_disable();
	if (sw_walker_reset(&space->walker, SW_KERNEL))
		sw_kernel_walk_caller(&space->walker);
	pagefault_enable();
	preempt_enable();
#ifdef CONFIG_STACKTRACE
	space->frame_count = stack_trace_save(space->frames, SW_CHECKED_FRAMES, 0);
#endif
}

/* Gives our walk's frame for this function, which is the same every time; 0 if there is none. */
static noinline __noclone unsigned long sw_find_own_frame(struct sw_check_space *space)
{
	sw_take_both_stacks(space);
	return space->walker.frames.count > 1 ? space->walker.pcs[1] : 0;
}

/* A walk that stops early and says so is no fault. A false frame is, and so is a false end. */
static void sw_check_walk(struct sw_check_space *space)
{
	const struct sw_walker *walker = &space->walker;
	const unsigned long own_frame = sw_find_own_frame(space);
	/* arm32's stack_trace_save skips one frame too many, and so starts at our second. */
	const unsigned first = own_frame && space->frames[0] == own_frame ? 0 : 1;

	for (unsigned i = first, depth = 1; i < space->frame_count; i++, depth++) {
		/* Some kernels show the trampolines of other tracers. */
		if (sw_is_return_trampoline(space->frames[i]) ||
		    (depth >= walker->frames.count && walker->walk.stop != SW_STOP_COMPLETE))
			return;
		if (depth >= walker->frames.count || walker->pcs[depth] != space->frames[i]) {
			sw_switch_off(SW_SWITCH_KERNEL_STACKS,
				      "stack_trace_save gives other frames than we find");
			return;
		}
	}
}

#ifdef CONFIG_KRETPROBES
static int sw_checked_function_returns(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	sw_locate_kretprobe_lists(instance);
	return 0;
}

/* A return probe on a function must not change who has called it. */
static void sw_check_kretprobes(struct sw_check_space *space)
{
	static struct kretprobe probe = { .kp.addr = (void *)sw_take_both_stacks,
					  .handler = sw_checked_function_returns,
					  .maxactive = 1 };
	const unsigned long caller = sw_find_own_frame(space);
	bool agrees;

	if (register_kretprobe(&probe))
		return;
	/* The first return shows where the records are. */
	sw_take_both_stacks(space);
	agrees = !caller || sw_find_own_frame(space) == caller;
	unregister_kretprobe(&probe);
	if (!agrees)
		sw_switch_off(SW_SWITCH_KRETPROBES,
			      "a return probe's record does not give the caller");
}
#endif

static int sw_self_check(void)
{
	struct sw_check_space *space = kvzalloc(sizeof(*space), GFP_KERNEL);
	struct file *file;

	if (!space)
		return -ENOMEM;
	if (!sw_is_off(SW_SWITCH_KERNEL_STACKS))
		sw_check_walk(space);
#ifdef CONFIG_KRETPROBES
	if (!sw_is_off(SW_SWITCH_KERNEL_STACKS))
		sw_check_kretprobes(space);
#endif
	file = current->mm && !sw_is_off(SW_SWITCH_USER_STACKS) ? sw_check_mappings() : NULL;
	if (file) {
		sw_check_path(space, file);
		sw_check_page_cache(space, file);
		fput(file);
	}
	sw_check_inode();
	kvfree(space);
	return 0;
}
