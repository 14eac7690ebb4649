/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What this kernel has, found by what compiles: vendors backport, so a release number says little.
 * Each check is named by a #line, and features.mk defines that name if the compiler has nothing to
 * say about it. The numbers are the upstream releases that brought each change.
 *
 * The compiler reports a missing name only once, so no two checks may rely on the same one.
 */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/highmem.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/shmem_fs.h>
#include <linux/task_work.h>
#include <linux/uprobes.h>

/* Nothing else can be believed unless this compiles and the last does not. */
#line 1 "SW_ALWAYS"
static inline void sw_check_always(void *any)
{
	(void)current->mm;
}

/* 6.1: mappings were in a red-black tree. */
#line 1 "SW_HAVE_MAPLE_TREE"
static inline void sw_check_maple_tree(void *any)
{
	(void)current->mm->mm_mt.ma_root;
}

/* 6.13 */
#line 1 "SW_HAVE_HRTIMER_SETUP"
static inline void sw_check_hrtimer_setup(void *any)
{
	(void)hrtimer_setup;
}

/* 5.16 */
#line 1 "SW_HAVE_FOLIOS"
static inline void sw_check_folios(void *any)
{
	struct folio *folio = page_folio((struct page *)any);

	(void)(folio->index + folio_pfn(folio));
}

/* 5.11 */
#line 1 "SW_HAVE_KMAP_LOCAL"
static inline void sw_check_kmap_local(void *any)
{
	(void)kmap_local_page(any);
}

/* 6.18 */
#line 1 "SW_HAVE_MM_FLAGS_TEST"
static inline void sw_check_mm_flags_test(void *any)
{
	(void)mm_flags_test(0, current->mm);
}

/* 7.0 */
#line 1 "SW_HAVE_SHMEM_VMA_FLAGS"
static inline void sw_check_shmem_vma_flags(void *any)
{
	(void)shmem_file_setup("", 0, mk_vma_flags(VMA_NORESERVE_BIT));
}

/* 6.6 to 6.10 */
#line 1 "SW_HAVE_PRIVATE_CTIME"
static inline void sw_check_private_ctime(void *any)
{
	(void)((struct inode *)any)->__i_ctime;
}

/* 6.7 to 6.10 */
#line 1 "SW_HAVE_PRIVATE_MTIME"
static inline void sw_check_private_mtime(void *any)
{
	(void)((struct inode *)any)->__i_mtime;
}

/* 6.11 */
#line 1 "SW_HAVE_INODE_TIME_FIELDS"
static inline void sw_check_inode_time_fields(void *any)
{
	(void)((struct inode *)any)->i_ctime_sec;
}

/* 6.7 */
#line 1 "SW_HAVE_BACKING_FILE_USER_PATH"
static inline void sw_check_backing_file_user_path(void *any)
{
	(void)backing_file_user_path(any);
}

/* 5.12 */
#line 1 "SW_HAVE_FILE_PERMISSION"
static inline void sw_check_file_permission(void *any)
{
	(void)file_permission(any, MAY_READ);
}

/* 6.4 */
#line 1 "SW_HAVE_MODULE_MEMORY"
static inline void sw_check_module_memory(void *any)
{
	(void)((struct module *)any)->mem[MOD_TEXT];
}

/* 5.11: all tasks shared one hash table of records. */
#line 1 "SW_HAVE_KRETPROBE_LISTS"
static inline void sw_check_kretprobe_lists(void *any)
{
	(void)current->kretprobe_instances.first;
}

/* On x86 always, and on arm64 from 5.16. */
#line 1 "SW_HAVE_GRAPH_SLOT"
static inline void sw_check_graph_slot(void *any)
{
	(void)((struct ftrace_ret_stack *)any)->retp;
}

/* 6.11, and the stable kernels. */
#line 1 "SW_HAVE_TASK_WORK_CANCEL_FUNC"
static inline void sw_check_task_work_cancel_func(void *any)
{
	(void)task_work_cancel_func(current, NULL);
}

/* 6.12 */
#line 1 "SW_HAVE_UPROBE_HANDLES"
static inline void sw_check_uprobe_handles(void *any)
{
	uprobe_unregister_nosync(any, any);
}

/* Until 7.2. */
#line 1 "SW_HAVE_TASK_EUID"
static inline void sw_check_task_euid(void *any)
{
	(void)task_euid(current);
}

/* 6.17 took a name that SystemTap was using. */
#line 1 "SW_HAVE_UNWIND_CACHE"
static inline void sw_check_unwind_cache(void *any)
{
	(void)sizeof(struct unwind_cache);
}

#line 1 "SW_NEVER"
static inline void sw_check_never(void *any)
{
	sw_no_such_function();
}
