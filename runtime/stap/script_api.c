/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What Stapwind's own tapsets need besides api.h. */

#include "probe.h"
#include "stock_api.h"

static __always_inline struct sw_walker *sw_id_scratch(struct context *c)
{
	return sw_side_walker(c, SW_USER);
}

/* A mixed stack needs each frame's sp, which an earlier walk of this probe has not kept. */
static __always_inline struct sw_walker *sw_new_user_walker(struct context *c)
{
	c->uwcache_user.state = uwcache_uninitialized;
	return sw_begun_walker(c, SW_USER);
}

static __always_inline long sw_script_depth(struct context *c, enum sw_side side)
{
	const long depth = sw_whole_depth(sw_begun_walker(c, side));

	/* In a return probe the function's own frame is gone. */
	return depth + (depth >= 0 && sw_probe_kind(c, side) == SW_PROBE_RETURN);
}

/* It borrows the kernel side's walker, so this probe's own stack is walked anew if it is needed. */
static void sw_script_print_task(struct context *c, struct task_struct *task)
{
	struct sw_walker *walker = sw_side_walker(c, SW_KERNEL);

	if (task == current) {
		_stp_stack_kernel_print(c, _STP_SYM_FULL);
		return;
	}
	sw_walk_task(walker, task);
	sw_write_stack(NULL, 0, walker, _STP_SYM_FULL);
	if (sw_whole_depth(walker) < 0)
		_stp_printf("<%s>\n", sw_whole_status(walker));
	c->uwcache_kernel.state = uwcache_uninitialized;
}
