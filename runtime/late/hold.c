/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "hold.h"

#include <asm/syscall.h>
#include <linux/mman.h>
#include <linux/task_work.h>

#include "channel.h"
#include "queue.h"
#include "tracepoints.h"

#define SW_MAX_GENERATIONS 64
/* Both i386 and arm32 have these numbers. */
#define SW_MPROTECT_32 125
#define SW_MMAP2_32 192

/* How many tasks can wait at once. Any more go on, with stacks that say "table pending". */
#define SW_MAX_HOLDS 1024

struct sw_hold {
	struct callback_head work;
	struct task_struct *task; /* null unless the hold is queued or running */
};

/* Holds are taken in a tracepoint, where on PREEMPT_RT both kmalloc and spin_lock would sleep. */
static struct sw_hold sw_holds[SW_LATE_TABLES ? SW_MAX_HOLDS : 1];
/* Keeps a hold's task from going on, and perhaps ending, while the hold is being cancelled. */
static DEFINE_RAW_SPINLOCK(sw_holds_lock);

static bool sw_may_keep_waiting(void)
{
	return sw_helper_is_expected() && !READ_ONCE(sw_channel.is_slow);
}

static void sw_wait_for_tables(void)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(STAPWIND_WAIT_MS);

	while (!fatal_signal_pending(current) && !(current->flags & PF_EXITING)) {
		int events = atomic_read(&sw_queue_events);
		long left = (long)(deadline - jiffies);

		if (!sw_enqueue_process(current, false) || !sw_may_keep_waiting())
			return;
		if (left <= 0 ||
		    !wait_event_killable_timeout(sw_queue_waiters,
						 atomic_read(&sw_queue_events) != events, left)) {
			WRITE_ONCE(sw_channel.is_slow, true);
			sw_queue_changed(NULL);
			return;
		}
	}
}

static struct sw_hold *sw_hold_claim(void)
{
	for (struct sw_hold *hold = sw_holds; hold < sw_holds + ARRAY_SIZE(sw_holds); hold++)
		if (!READ_ONCE(hold->task) && !cmpxchg(&hold->task, NULL, current))
			return hold;
	return NULL;
}

static void sw_hold_release(struct sw_hold *hold)
{
	raw_spin_lock(&sw_holds_lock);
	smp_store_release(&hold->task, NULL);
	raw_spin_unlock(&sw_holds_lock);
}

static void sw_hold_run(struct callback_head *work)
{
	sw_wait_for_tables();
	sw_hold_release(container_of(work, struct sw_hold, work));
}

static bool sw_descends_from_target(void)
{
	const struct task_struct *task = current;
	bool descends;

	rcu_read_lock();
	for (unsigned i = 0; i < SW_MAX_GENERATIONS && task->tgid > 1 && task->tgid != _stp_target;
	     i++)
		task = rcu_dereference(task->real_parent);
	descends = task->tgid == _stp_target;
	rcu_read_unlock();
	return descends;
}

static void sw_hold_current(void)
{
	struct sw_hold *hold;

	if (!sw_helper_is_expected() || !sw_descends_from_target())
		return;
	hold = sw_hold_claim();
	if (!hold)
		return;
	init_task_work(&hold->work, sw_hold_run);
	if (task_work_add(current, &hold->work, TWA_RESUME))
		sw_hold_release(hold);
}

static void sw_after_exec(void *unused, struct task_struct *task, pid_t old_pid,
			  struct linux_binprm *program)
{
	sw_hold_current();
}

static bool sw_is_mapping_call(int number)
{
#ifdef CONFIG_64BIT
	if (!in_compat_syscall())
		return number == __NR_mmap || number == __NR_mprotect;
#endif
	return number == SW_MMAP2_32 || number == SW_MPROTECT_32;
}

static void sw_after_syscall(void *unused, struct pt_regs *regs, long result)
{
	unsigned long arguments[6];

	if (!sw_is_mapping_call(syscall_get_nr(current, regs)) || IS_ERR_VALUE(result))
		return;
	syscall_get_arguments(current, regs, arguments);
	if (arguments[2] & PROT_EXEC)
		sw_hold_current();
}

static struct sw_tracepoint sw_exec_hook = { "sched_process_exec", sw_after_exec };
static struct sw_tracepoint sw_syscall_hook = { "sys_exit", sw_after_syscall };

static bool sw_holds_command(void)
{
	return sw_exec_hook.attached || sw_syscall_hook.attached;
}

static void sw_hold_init(void)
{
	const struct task_struct *target;
	bool is_command;

	rcu_read_lock();
	target = pid_task(find_pid_ns(_stp_target, &init_pid_ns), PIDTYPE_PID);
	is_command = target && rcu_dereference(target->real_parent)->tgid == current->tgid;
	rcu_read_unlock();
	if (is_command && !stp_task_work_init()) {
		sw_tracepoint_attach(&sw_exec_hook);
		sw_tracepoint_attach(&sw_syscall_hook);
	}
}

/* A task that a debugger has stopped would not run its hold for as long as it stays so. */
static bool sw_cancel_a_hold(void)
{
	struct callback_head *work = NULL;
	bool any = false;

	raw_spin_lock(&sw_holds_lock);
	for (struct sw_hold *hold = sw_holds; !work && hold < sw_holds + ARRAY_SIZE(sw_holds);
	     hold++) {
		any |= hold->task != NULL;
		if (hold->task)
			work = task_work_cancel(hold->task, sw_hold_run);
	}
	raw_spin_unlock(&sw_holds_lock);
	if (work)
		sw_hold_release(container_of(work, struct sw_hold, work));
	return any;
}

static void sw_hold_deinit(void)
{
	if (!sw_holds_command())
		return;
	sw_tracepoint_detach(&sw_exec_hook);
	sw_tracepoint_detach(&sw_syscall_hook);
	tracepoint_synchronize_unregister();
	while (sw_cancel_a_hold())
		msleep(1);
	/* A hold that has been released still has its last instructions to run. */
	synchronize_rcu_tasks();
}
