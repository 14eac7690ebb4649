/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Linux commit 68cbd415dd4b, which the stable kernels took too, renamed task_work_cancel to
 * task_work_cancel_func and gave the old name to a function of another type.
 */
#include "stapwind_features.h"

#if defined(SW_HAVE_TASK_WORK_CANCEL_FUNC) && !defined(STAPCONF_TASK_WORK_CANCEL_FUNC)
#include <linux/task_work.h>

static typeof(&task_work_cancel_func) sw_task_work_cancel_func;

#undef STAPCONF_TASK_WORK_CANCEL_EXPORTED
#define STAPCONF_TASK_WORK_CANCEL_EXPORTED 1
#define task_work_cancel sw_task_work_cancel_func
#include <stp_task_work.c>

static int sw_task_work_init(void)
{
	sw_task_work_cancel_func = (void *)kallsyms_lookup_name("task_work_cancel_func");
	if (sw_task_work_cancel_func)
		return stp_task_work_init();
	_stp_error("stapwind: this kernel has no task_work_cancel_func");
	return -ENOENT;
}
#define stp_task_work_init sw_task_work_init
#endif

#include_next <stp_utrace.c>
