/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Joins the runtime to a script's start and end, through the names that generated code calls. */

#include "../api.h"
#include "../script.h"
#include "drain.h"

/* Runs before any probe is armed, and may sleep. */
static int _stp_init_stack(void)
{
	const int error = sw_runtime_init();

	if (error == -ENOENT)
		_stp_error(
			"stapwind: cannot look up kernel symbols; if sysctl kernel.kptr_restrict is 2, lower it");
	return error ?: sw_sampler_init();
}

/* Both a failed start and a normal end pass through here, after the last probe. */
#define _stp_runtime_contexts_free() \
	(sw_sampler_deinit(), _stp_runtime_contexts_free(), sw_runtime_deinit(), sw_drain_output())

/* A probe that gets no context does not run. */
static struct context *sw_probe_context(void)
{
	if (sw_script.has_late_tables && unlikely(sw_is_helpers_doing()))
		return NULL;
	return _stp_runtime_entryfn_get_context();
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
