/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The records of kretprobes and function_graph, in the same terms on every kernel. A task's
 * kretprobe records are on a list, newest first, which is read here without a lock. The list may
 * hold other tasks' records too.
 */
#ifndef SW_COMPAT_RETURN_HOOKS_H
#define SW_COMPAT_RETURN_HOOKS_H

#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/kprobes.h>

#include "../peek.h"
#include "stapwind_features.h"

#if defined(SW_HAVE_GRAPH_SLOT) && !defined(CONFIG_ARM)
#define SW_GRAPH_KEY retp
#else
#define SW_GRAPH_KEY fp
#endif

struct sw_kretprobe_record {
	const struct task_struct *task;
	unsigned long key, return_address;
	const void *next; /* the next link, or null */
};

#if !defined(CONFIG_KRETPROBES)
#elif defined(CONFIG_KRETPROBE_ON_RETHOOK) || defined(SW_HAVE_KRETPROBE_LISTS)
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
#define SW_HOOK_LIST rethooks
#define SW_HOOK_RECORD struct rethook_node
#define SW_HOOK_KEY frame
#else
#define SW_HOOK_LIST kretprobe_instances
#define SW_HOOK_RECORD struct kretprobe_instance
#define SW_HOOK_KEY fp
#endif

static inline const void *sw_first_kretprobe_link(const struct task_struct *task)
{
	const void *link;

	return SW_PEEK(&link, task->SW_HOOK_LIST.first) ? link : NULL;
}

static inline bool sw_read_kretprobe_record(const struct task_struct *task, const void *link,
					    struct sw_kretprobe_record *record)
{
	const SW_HOOK_RECORD *source = container_of(link, SW_HOOK_RECORD, llist);

	record->task = task;
	/* Later kernels take large pools of records from vmalloc. */
	return (sw_is_kernel_memory(source) || is_vmalloc_addr(source)) &&
	       SW_READ(&record->key, source->SW_HOOK_KEY) &&
	       SW_READ(&record->return_address, source->ret_addr) &&
	       SW_READ(&record->next, source->llist.next);
}

static inline void sw_locate_kretprobe_lists(const struct kretprobe_instance *instance)
{
}
#else
/* Until Linux 5.10, the lists are the buckets of one hash table. */
#define SW_KRETPROBE_HASH_BITS 6
#define SW_MAX_BUCKET_LENGTH 4096

static const struct hlist_head *sw_kretprobe_table;

static inline const void *sw_first_kretprobe_link(const struct task_struct *task)
{
	const void *link;

	return SW_PEEK(&link, sw_kretprobe_table[hash_ptr(task, SW_KRETPROBE_HASH_BITS)].first)
		       ? link
		       : NULL;
}

static inline bool sw_read_kretprobe_record(const struct task_struct *task, const void *link,
					    struct sw_kretprobe_record *record)
{
	const struct kretprobe_instance *source =
		container_of(link, struct kretprobe_instance, hlist);

	return SW_PEEK(&record->task, source->task) && SW_READ(&record->key, source->fp) &&
	       SW_READ(&record->return_address, source->ret_addr) &&
	       SW_READ(&record->next, source->hlist.next);
}

/*
 * kallsyms need not list the table, but a record of the current task leads back to its bucket,
 * which alone lies in the kernel's image. Call it in a return handler, where the bucket is locked.
 */
static inline void sw_locate_kretprobe_lists(const struct kretprobe_instance *instance)
{
	const struct hlist_node *link = &instance->hlist;

	for (unsigned i = 0; i < SW_MAX_BUCKET_LENGTH && SW_PEEK(&link, link->pprev); i++) {
		if (sw_range_has(sw_kernel_image, (unsigned long)link, sizeof(link))) {
			sw_kretprobe_table = (const struct hlist_head *)link -
					     hash_ptr(current, SW_KRETPROBE_HASH_BITS);
			return;
		}
	}
}
#endif

#endif
