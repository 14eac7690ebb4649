/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "hold.h"

#include <linux/task_work.h>

#include "../script.h"
#include "../user/eviction.h"
#include "channel.h"
#include "queue.h"

#define SW_MAX_GENERATIONS 64

/*
 * How many mappings can be waited for at once. Other tasks go on, with stacks that say "table
 * pending".
 */
#define SW_MAX_HOLDS 1024

struct sw_hold {
	struct callback_head work;
	struct task_struct *task; /* null unless the hold is queued or running */
	struct sw_vma vma;	  /* with a reference to its file */
};

/* Holds are taken in a kprobe's handler, which may neither allocate nor take a lock. */
static struct sw_hold *sw_holds; /* null without a -c command */
/* Keeps a hold's task from going on, and perhaps ending, while the hold is being cancelled. */
static DEFINE_RAW_SPINLOCK(sw_holds_lock);

static bool sw_may_keep_waiting(void)
{
	return sw_helper_is_expected() && !READ_ONCE(sw_channel.is_slow);
}

static enum sw_asked sw_ask_for_own_mapping(const struct sw_vma *vma)
{
	enum sw_asked asked;

	rcu_read_lock();
	asked = sw_ask_for_mapping(current, current->mm, vma, SW_NEEDED);
	rcu_read_unlock();
	return asked;
}

static void sw_wait_for_table(const struct sw_vma *vma)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(STAPWIND_WAIT_MS);

	if (current->flags & PF_EXITING)
		return;
	if (sw_ask_for_own_mapping(vma) == SW_ASKED_UNLISTED && sw_files_are_crowded() &&
	    sw_may_keep_waiting())
		sw_evict(0);
	while (!fatal_signal_pending(current)) {
		int events = atomic_read(&sw_queue_events);
		long left = (long)(deadline - jiffies);

		if (sw_ask_for_own_mapping(vma) != SW_ASKED_WAITING || !sw_may_keep_waiting())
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
	for (struct sw_hold *hold = sw_holds; hold < sw_holds + SW_MAX_HOLDS; hold++)
		if (!READ_ONCE(hold->task) && !cmpxchg(&hold->task, NULL, current))
			return hold;
	return NULL;
}

static void sw_hold_release(struct sw_hold *hold)
{
	if (hold->vma.file)
		fput(hold->vma.file);
	raw_spin_lock(&sw_holds_lock);
	smp_store_release(&hold->task, NULL);
	raw_spin_unlock(&sw_holds_lock);
}

static void sw_hold_run(struct callback_head *work)
{
	struct sw_hold *hold = container_of(work, struct sw_hold, work);

	sw_wait_for_table(&hold->vma);
	sw_hold_release(hold);
}

static bool sw_descends_from_target(void)
{
	const struct task_struct *task = current;
	bool descends;

	rcu_read_lock();
	for (unsigned i = 0;
	     i < SW_MAX_GENERATIONS && task->tgid > 1 && task->tgid != sw_stap_target; i++)
		task = rcu_dereference(task->real_parent);
	descends = task->tgid == sw_stap_target;
	rcu_read_unlock();
	return descends;
}

static void sw_hold_current(const struct sw_vma *vma)
{
	struct sw_hold *hold = sw_hold_claim();

	if (!hold)
		return;
	init_task_work(&hold->work, sw_hold_run);
	hold->vma = *vma;
	if (!sw_stap_add_task_work(&hold->work))
		smp_store_release(&hold->task, NULL);
	else if (vma->file)
		get_file(vma->file);
}

bool sw_holds_command(void)
{
	return smp_load_acquire(&sw_holds);
}

static void sw_hold_init(void)
{
	const struct task_struct *target;
	bool is_command;

	rcu_read_lock();
	target = pid_task(find_pid_ns(sw_stap_target, &init_pid_ns), PIDTYPE_PID);
	is_command = target && rcu_dereference(target->real_parent)->tgid == current->tgid;
	rcu_read_unlock();
	if (is_command && sw_stap_find_task_work())
		smp_store_release(&sw_holds, sw_stap_allocate(SW_MAX_HOLDS * sizeof(*sw_holds)));
}

/* A task that a debugger has stopped would not run its hold for as long as it stays so. */
static bool sw_cancel_a_hold(void)
{
	struct callback_head *work = NULL;
	bool any = false;

	raw_spin_lock(&sw_holds_lock);
	for (struct sw_hold *hold = sw_holds; !work && hold < sw_holds + SW_MAX_HOLDS; hold++) {
		any |= hold->task != NULL;
		if (hold->task)
			work = sw_stap_cancel_task_work(hold->task, sw_hold_run);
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
	/*
	 * A hold that is running waits for nothing now, so it ends as soon as its task gets a CPU.
	 */
	while (sw_cancel_a_hold())
		msleep(1);
	/* A hold that has been released still has its last instructions to run. */
	synchronize_rcu_tasks();
	sw_stap_free(sw_holds);
	sw_holds = NULL;
}
