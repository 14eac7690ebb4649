/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The part of a module that is the same for every script. It is one unit, so that the compiler can
 * inline across its files, which know each other only by their headers. It calls what script.h
 * lists, and offers what api.h does.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uprobes.h>
#include <linux/vmalloc.h>

#include <sym.h>

/* The readers of interpreters have one kind of memory here, and inline its reads. */
#define SW_HAS_OWN_REMOTE_READS

#include "api.h"
#include "inspect.h"
#include "script.h"

#include "build_id.c"
#include "compat/uprobe_trampolines.c"
#include "ids/export.c"
#include "ids/ids.c"
#include "ids/print.c"
#include "ids/units.c"
#include "kernel/code.c"
#include "kernel/modules.c"
#include "kernel/return_hooks.c"
#include "kernel/stacks.c"
#include "kernel/unexported.c"
#include "kernel/walk.c"
#include "late/channel.c"
#include "late/helper.c"
#include "late/hold.c"
#include "late/mapping_hook.c"
#include "late/queue.c"
#include "mixed/memory.c"
#include "mixed/names.c"
#include "mixed/stack.c"
#include "objects.c"
#include "self_check.c"
#include "session.c"
#include "stacks.c"
#include "symbolize.c"
#include "text/addresses.c"
#include "text/format.c"
#include "text/stacks.c"
#include "user/eviction.c"
#include "user/file_list.c"
#include "user/files.c"
#include "user/mappings.c"
#include "user/moved_code.c"
#include "user/page_cache.c"
#include "user/path.c"
#include "user/processes.c"
#include "user/return_hooks.c"
#include "user/vma.c"
#include "user/walk.c"
#include "warnings.c"

#if defined(CONFIG_X86) && defined(CONFIG_UNWINDER_ORC)
#include "cpu/x86/rules_by_orc.c"
#elif defined(CONFIG_X86)
#include "cpu/x86/rules_by_fp.c"
#elif defined(CONFIG_ARM64)
#include "cpu/arm64/rules.c"
#elif defined(CONFIG_ARM)
#include "cpu/arm/rules.c"
#endif

#if SW_READS_INTERPRETERS
#include "../languages/interpreter.c"
#include "../languages/python/code.c"
#include "../languages/python/frames.c"
#include "../languages/python/layout.c"
#include "../languages/python/memo.c"
#endif

/* Last, as it hides the other CPUs. */
#include "core.c"
