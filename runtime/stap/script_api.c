/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the tapsets stapwind-status.stp and stapwind-depth.stp call. */

#include "../kernel/walk.h"
#include "../stacks.h"
#include "../walker.h"
#include "stock_api.h"

static __always_inline const char *sw_script_status(struct context *c, enum sw_side side)
{
	const struct sw_walker *walker = sw_take_stack(c, side, false);

	return sw_stop_text(walker->string_full ? SW_STOP_STRING_FULL : sw_stack_status(walker));
}

static __always_inline void sw_script_method(char *text, struct context *c, enum sw_side side,
					     long depth)
{
	const struct sw_walker *walker;

	*text = '\0';
	if (depth < 0 || depth >= MAXBACKTRACE)
		return;
	walker = sw_take_frames(c, side, depth + 1, SW_GUESSES);
	if (depth < walker->frames.count)
		snprintf(text, MAXSTRINGLEN, "%s%s", sw_method_text(walker->marks[depth]),
			 walker->marks[depth] & SW_MARK_HOOKED ? "+hook" : "");
}

static __always_inline long sw_script_depth(struct context *c, enum sw_side side)
{
	const struct sw_walker *walker = sw_take_stack(c, side, false);
	/* In a return probe the function's own frame is gone. */
	bool returns = side == SW_USER ? c->probe_type == stp_probe_type_uretprobe
				       : sw_is_kernel_return(c);

	return sw_stack_status(walker) == SW_STOP_COMPLETE ? sw_frame_count(walker) + (long)returns
							   : -1;
}

/* It borrows the kernel side's walker, so this probe's own stack is walked again if it is needed.
 */
static void sw_script_print_task(struct context *c, struct task_struct *task)
{
	struct sw_walker *walker = sw_side_walker(c, SW_KERNEL);

	if (task == current) {
		_stp_stack_kernel_print(c, _STP_SYM_FULL);
		return;
	}
	c->uwcache_kernel.state = uwcache_partial;
	if (sw_walker_reset(walker, SW_KERNEL))
		sw_kernel_walk_task(walker, task);
	if (walker->frames.count)
		_stp_stack_kernel_sprint(NULL, 0, c, _STP_SYM_FULL);
	if (sw_stack_status(walker) != SW_STOP_COMPLETE)
		_stp_printf("<%s>\n", sw_stop_text(sw_stack_status(walker)));
	c->uwcache_kernel.state = uwcache_uninitialized;
}
