/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Joins the runtime to a script's start and end, through the names that generated code calls. */

#include "../caches.h"
#include "../cpu/kernel.h"
#include "../ids/export.h"
#include "../ids/ids.h"
#include "../kernel/modules.h"
#include "../kernel/unexported.h"
#include "../late/helper.h"
#include "../objects.h"
#include "../compat/uprobe_trampolines.h"
#include "../self_check.h"
#include "../stacks.h"
#include "../switches.h"
#include "../user/eviction.h"
#include "../user/files.h"
#include "drain.h"

/* No probe runs any more. It is safe after any part of the start. */
static void sw_session_deinit(void)
{
	if (SW_LATE_TABLES)
		sw_helper_deinit();
	sw_eviction_deinit();
	sw_export_deinit();
	sw_ids_deinit();
	sw_file_list_deinit();
	sw_modules_deinit();
	sw_objects_deinit();
	sw_caches_deinit();
	sw_drain_output();
}

/* Runs before any probe is armed, and may sleep. */
static int _stp_init_stack(void)
{
	int error = sw_unexported_init();

	if (error) {
		_stp_error(
			"stapwind: cannot look up kernel symbols; if sysctl kernel.kptr_restrict is 2, lower it");
		return error;
	}
	if (sw_cpu_init()) {
		sw_switch_off(SW_SWITCH_KERNEL_STACKS, "it lacks a symbol that we need");
		sw_switch_off(SW_SWITCH_USER_STACKS, "it lacks a symbol that we need");
	}
	sw_uprobe_trampolines_init();
	error = sw_caches_init() ?: sw_objects_init() ?: sw_modules_init() ?: sw_self_check();
	if (!error)
		error = sw_file_list_init(sw_schedule_eviction);
	if (!error)
		sw_recognise_named_files();
	if (!error && SW_IDS)
		error = sw_ids_init();
	if (!error && SW_ID_EXPORT)
		error = sw_export_init();
	if (!error && SW_LATE_TABLES)
		error = sw_helper_init();
	return error;
}

/* Both a failed start and a normal end pass through here, after the last probe. */
#define _stp_runtime_contexts_free() (_stp_runtime_contexts_free(), sw_session_deinit())

/* A probe that gets no context does not run. */
static struct context *sw_probe_context(void)
{
	return unlikely(sw_is_helpers_doing()) ? NULL : _stp_runtime_entryfn_get_context();
}
#define _stp_runtime_entryfn_get_context sw_probe_context

#if !SW_STOCK_MAPPINGS && defined(HAVE_TASK_FINDER)
/*
 * Nothing in this script uses SystemTap's own map of user memory. Without it, and without process
 * probes, there is no reason to attach to every task, which interrupts their system calls.
 */
#define _stp_vma_init() stap_initialize_vma_map()
#define stap_start_task_finder() \
	(list_empty(&__stp_task_finder_list) ? 0 : stap_start_task_finder())
#define stap_task_finder_post_init() \
	(list_empty(&__stp_task_finder_list) ? (void)0 : stap_task_finder_post_init())
#endif
