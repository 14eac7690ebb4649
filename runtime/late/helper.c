/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "helper.h"

#include "../script.h"
#include "../tracepoints.h"
#include "channel.h"
#include "hold.h"
#include "mapping_hook.h"
#include "queue.h"

static pid_t sw_stapio_pid;

/*
 * The helper's command is the first that stapio gets. So its first new process is the helper or,
 * if that forks again before it runs anything, the helper's parent.
 */
static void sw_after_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (parent->tgid == sw_stapio_pid && thread_group_leader(child))
		cmpxchg(&sw_helper_pid, 0, child->tgid);
	else if (parent->flags & PF_FORKNOEXEC)
		cmpxchg(&sw_helper_pid, parent->tgid, child->tgid);
}

static struct sw_tracepoint sw_fork_hook = { "sched_process_fork", sw_after_fork };

bool sw_current_is_helper(void)
{
	pid_t helper = READ_ONCE(sw_helper_pid), parent;

	if (helper <= 0)
		return false;
	/* A tracepoint's handler may be preemptible, and its task's parent be freed meanwhile. */
	preempt_disable_notrace();
	parent = rcu_dereference_raw(current->real_parent)->tgid;
	preempt_enable_notrace();
	return current->tgid == helper || parent == helper;
}

bool sw_is_helpers_doing(void)
{
	/* A kprobe's breakpoint counts as an NMI, and every NMI counts as a hard interrupt too. */
	return sw_current_is_helper() && !in_serving_softirq() &&
	       (preempt_count() & HARDIRQ_MASK) >> HARDIRQ_SHIFT ==
		       (preempt_count() & NMI_MASK) >> NMI_SHIFT;
}

static int sw_helper_init(void)
{
	/*
	 * Where no command can be run, opening and closing the file tells us so at once. The
	 * redirections keep the helper from holding open a pipe that stap writes to.
	 */
	static const char format[] =
		"exec >/dev/null 2>&1 </dev/null; F=/proc/%s; "
		"for C in %s stapwind; do command -v \"$C\" && exec \"$C\" helper $F; done; : >$F";
	char name[sizeof("stapwind_") + MODULE_NAME_LEN], *command;
	int error;

	snprintf(name, sizeof(name), "stapwind_%s", THIS_MODULE->name);
	error = sw_channel_init(name);
	if (error)
		return error;
	sw_stapio_pid = current->tgid;
	sw_tracepoint_attach(&sw_fork_hook);
	if (sw_mapping_hook_init())
		sw_hold_init();
	command = kasprintf(GFP_KERNEL, format, name, sw_script.quoted_command);
	if (command && sw_stap_run_command(command))
		WRITE_ONCE(sw_helper_state, SW_HELPER_STARTING);
	kfree(command);
	return 0;
}

static void sw_helper_deinit(void)
{
	if (!sw_channel.entry)
		return;
	sw_tracepoint_detach(&sw_fork_hook);
	sw_mapping_hook_deinit();
	sw_channel_deinit();
	sw_hold_deinit();
	tracepoint_synchronize_unregister();
	sw_channel.entry = NULL;
}

long sw_tables_pending(void)
{
	if (!sw_helper_is_expected())
		return 0;
	return READ_ONCE(sw_channel.has_prefetched) ? atomic_read(&sw_pending_count) : 1;
}
