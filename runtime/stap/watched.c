/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Which processes a profile is of: a bit for each pid, set when a watched process forks. Unlike a
 * search of a task's ancestors, that still holds after its parent has gone, and needs no lock.
 */
#include "../api.h"
#include "../tracepoints.h"

#define SW_MAX_NAMED_PIDS 256

static int sw_named_pids[SW_MAX_NAMED_PIDS], sw_named_pid_count;
module_param_array_named(pids, sw_named_pids, int, &sw_named_pid_count, 0);

static unsigned long *sw_watched_pids; /* null if all processes are */
static pid_t sw_watchers_pid;	       /* stapio's */

static void sw_inherit_watch(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (thread_group_leader(child))
		assign_bit(child->tgid, sw_watched_pids, test_bit(parent->tgid, sw_watched_pids));
}

static struct sw_tracepoint sw_watch_hook = { "sched_process_fork", sw_inherit_watch };

static bool sw_is_watched(const struct task_struct *task)
{
	if (!sw_watched_pids)
		return task->pid && task->tgid != sw_watchers_pid;
	/* Until it runs the command, the target is a copy of stapio. */
	if (!sw_named_pid_count && task->tgid == _stp_target &&
	    (task->group_leader->flags & PF_FORKNOEXEC))
		return false;
	return test_bit(task->tgid, sw_watched_pids);
}

static bool sw_targets_have_gone(void)
{
	bool any_runs = !sw_named_pid_count;

	rcu_read_lock();
	for (int i = 0; i < sw_named_pid_count; i++) {
		struct task_struct *target =
			pid_task(find_pid_ns(sw_named_pids[i], &init_pid_ns), PIDTYPE_PID);

		any_runs |= target && !(target->exit_state && thread_group_empty(target));
	}
	rcu_read_unlock();
	return !any_runs;
}

/* Processes are listed in the order of their forks, so a parent comes before its children. */
static void sw_watch_descendants(void)
{
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		if (process->tgid != sw_watchers_pid &&
		    test_bit(rcu_dereference(process->real_parent)->tgid, sw_watched_pids))
			set_bit(process->tgid, sw_watched_pids);
	rcu_read_unlock();
}

static int sw_watch_init(void)
{
	sw_watchers_pid = current->tgid;
	if (!sw_named_pid_count && !_stp_target)
		return 0;
	sw_watched_pids = sw_stap_allocate(BITS_TO_LONGS(PID_MAX_LIMIT) * sizeof(long));
	if (!sw_watched_pids)
		return -ENOMEM;
	for (int i = 0; i < sw_named_pid_count; i++)
		if (sw_named_pids[i] > 0 && sw_named_pids[i] < PID_MAX_LIMIT)
			set_bit(sw_named_pids[i], sw_watched_pids);
	if (_stp_target > 0 && _stp_target < PID_MAX_LIMIT)
		set_bit(_stp_target, sw_watched_pids);
	sw_tracepoint_attach(&sw_watch_hook);
	sw_watch_descendants();
	return 0;
}

/* Nothing may ask any more. */
static void sw_watch_deinit(void)
{
	sw_tracepoint_detach(&sw_watch_hook);
	tracepoint_synchronize_unregister();
	sw_stap_free(sw_watched_pids);
	sw_watched_pids = NULL;
}
