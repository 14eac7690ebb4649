/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Wraps the start of SystemTap's runtime in the shims that it needs, whoever unwinds. */
#include "stapwind_features.h"

#if defined(SW_HAVE_UPROBE_HANDLES) && !defined(SW_STAP_HAS_UPROBE_HANDLES)
/* Else no script starts, for want of a function that linux/uprobes-inode.c here supplies. */
#define STAPCONF_UPROBE_UNREGISTER_EXPORTED 1
#endif

#ifndef SW_HAVE_TASK_EUID
#include <linux/cred.h>
#define task_euid(task) task_cred_xxx((task), euid)
#endif

#ifdef CONFIG_PREEMPT_RT
/* Its definition has the argument `void` and its call has none, which tells the two apart. */
#define __stp_tf_map_get_free_entry(nothing) sw_free_call_record_##nothing(nothing)
static struct __stp_tf_map_entry *sw_free_call_record_(void);
#endif

#include_next <runtime.h>

#if defined(CONFIG_PREEMPT_RT) && defined(TASK_FINDER_MAP_ENTRY_ITEMS)
#include "dead_tasks.h"
#endif

#if defined(CONFIG_ARM64) && defined(CONFIG_KRETPROBES)
#include "kretprobe_entry.h"
#endif
