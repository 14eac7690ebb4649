/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "queue.h"

#include "../build_id.h"
#include "../script.h"
#include "../user/processes.h"
#include "../user/vma.h"

/* How soon a table that did not fit is asked for again, as other programs may have ended. */
#define SW_OVER_LIMIT_RETRY (30UL * HZ)

static void sw_queue_changed(struct irq_work *unused)
{
	atomic_inc(&sw_queue_events);
	wake_up_all(&sw_queue_waiters);
}

static bool sw_helper_is_expected(void)
{
	return sw_script.has_late_tables && READ_ONCE(sw_helper_state) != SW_HELPER_ABSENT;
}

static bool sw_is_pending(int request)
{
	return request >= SW_WANTED && request <= SW_QUEUED;
}

static bool sw_move_request(struct sw_file *file, int from, int to)
{
	if (READ_ONCE(file->request) != from || cmpxchg(&file->request, from, to) != from)
		return false;
	atomic_add(sw_is_pending(to) - sw_is_pending(from), &sw_pending_count);
	return true;
}

/* Begins a request, if the file has had no answer or one that may have lapsed. */
static bool sw_begin_request(struct sw_file *file, int state)
{
	return sw_move_request(file, SW_UNASKED, state) ||
	       (READ_ONCE(file->over_limit) &&
		jiffies - READ_ONCE(file->answered_at) > SW_OVER_LIMIT_RETRY &&
		sw_move_request(file, SW_ANSWERED, state));
}

static void sw_raise_urgency(struct sw_file *file, int urgency)
{
	if (READ_ONCE(file->urgency) < urgency)
		WRITE_ONCE(file->urgency, urgency);
}

static noinline void sw_want_table(struct sw_file *file)
{
	if (!sw_helper_is_expected())
		return;
	sw_raise_urgency(file, SW_NEEDED);
	if (!sw_is_pending(READ_ONCE(file->request)))
		WRITE_ONCE(file->wanted_by, current->pid);
	if (sw_begin_request(file, SW_WANTED))
		irq_work_queue(&sw_queue_doorbell);
}

static enum sw_stop sw_why_no_table(const struct sw_file *file)
{
	if (smp_load_acquire(&file->request) == SW_ANSWERED && !READ_ONCE(file->object))
		return file->over_limit ? SW_STOP_TABLE_LIMIT : SW_STOP_NO_DATA;
	if (!sw_script.has_late_tables)
		return SW_STOP_NO_DATA;
	return sw_helper_is_expected() ? SW_STOP_TABLE_PENDING : SW_STOP_NO_HELPER;
}

/* `held` is null for a vDSO. Needs rcu_read_lock, which sw_abandon_requests waits for. */
static bool sw_enqueue(struct sw_file *file, struct file *held, enum sw_urgency urgency)
{
	if (!sw_helper_is_expected() || READ_ONCE(file->object))
		return false;
	sw_raise_urgency(file, urgency);
	if (sw_begin_request(file, SW_PINNING) || sw_move_request(file, SW_WANTED, SW_PINNING)) {
		file->pinned = held ? get_file(held) : NULL;
		smp_store_release(&file->request, SW_QUEUED);
		irq_work_queue(&sw_queue_doorbell);
	}
	return sw_is_pending(READ_ONCE(file->request));
}

static void sw_dequeue(struct sw_file *file, enum sw_request_state outcome)
{
	struct file *pinned = file->pinned;

	file->pinned = NULL;
	WRITE_ONCE(file->answered_at, jiffies);
	sw_move_request(file, SW_QUEUED, outcome);
	if (pinned)
		fput(pinned);
	sw_queue_changed(NULL);
}

static enum sw_asked sw_ask_for_mapping(const struct task_struct *task, const struct mm_struct *mm,
					const struct sw_vma *vma, enum sw_urgency urgency)
{
	struct sw_file *file;

	if (vma->file)
		file = sw_file_for(vma->file, task);
	else if (sw_is_special(vma, SW_VDSO_NAME))
		file = sw_file_for_vdso(mm, vma);
	else
		return SW_ASKED_NOTHING;
	if (!file)
		return vma->file && sw_is_mere_memory(vma->file) ? SW_ASKED_NOTHING
								 : SW_ASKED_UNLISTED;
	WRITE_ONCE(file->mapped_at, jiffies);
	return sw_enqueue(file, vma->file, urgency) ? SW_ASKED_WAITING : SW_ASKED_NOTHING;
}

/* A program may have moved all of its code out of its file's mappings. */
static bool sw_maps_code_file(const struct mm_struct *mm, const struct sw_vma *vma)
{
	return (vma->flags & VM_EXEC) ||
	       (vma->file && vma->file == rcu_access_pointer(mm->exe_file));
}

static bool sw_ask_now(struct task_struct *task, const struct mm_struct *mm,
		       const struct sw_vma *vma)
{
	if (sw_maps_code_file(mm, vma))
		sw_ask_for_mapping(task, mm, vma, SW_NEEDED);
	return true;
}

/* Half the list stays free for the files that probes really meet. */
static bool sw_ask_ahead(struct task_struct *task, const struct mm_struct *mm,
			 const struct sw_vma *vma)
{
	if (sw_maps_code_file(mm, vma) && task->tgid != current->tgid)
		sw_ask_for_mapping(task, mm, vma, SW_RAN_ALREADY);
	return atomic_read(&sw_file_count) < STAPWIND_MAX_FILES / 2;
}

static void sw_ask_for_running_processes(void)
{
	if (sw_stap_target)
		sw_visit_process(sw_stap_target, sw_ask_now);
	else
		sw_visit_processes(sw_ask_ahead);
}

/* Turns a probe's wish into a request. A process that has gone may have left the file in place. */
static void sw_enqueue_wanted(struct sw_file *file)
{
	struct sw_file_identity identity;
	struct file *opened;

	sw_visit_process(READ_ONCE(file->wanted_by), sw_ask_now);
	if (READ_ONCE(file->request) != SW_WANTED)
		return;
	opened = file->is_vdso ? NULL : sw_open_path(file->path);
	rcu_read_lock();
	if (file->is_vdso || (opened && sw_open_file_identity(opened, &identity) &&
			      sw_same_identity(&identity, &file->identity)))
		sw_enqueue(file, opened, SW_NEEDED);
	rcu_read_unlock();
	if (opened)
		fput(opened);
	sw_move_request(file, SW_WANTED, SW_UNASKED);
}

/* Only the caller ends a request, so a pending file cannot be evicted under it. */
static struct sw_file *sw_next_request(void)
{
	struct sw_file *next = NULL;

	sw_for_each_file(file) {
		if (READ_ONCE(file->request) == SW_WANTED)
			sw_enqueue_wanted(file);
	}
	sw_for_each_file(file) {
		if (smp_load_acquire(&file->request) == SW_QUEUED &&
		    (!next || READ_ONCE(file->urgency) > READ_ONCE(next->urgency)))
			next = file;
	}
	return next;
}

static void sw_abandon_requests(void)
{
	WRITE_ONCE(sw_helper_state, SW_HELPER_ABSENT);
	sw_queue_changed(NULL);
	/* Whoever still saw the helper has made its request by then. */
	synchronize_rcu();
	sw_for_each_file(file) {
		sw_move_request(file, SW_WANTED, SW_UNASKED);
		if (READ_ONCE(file->request) == SW_QUEUED)
			sw_dequeue(file, SW_UNASKED);
	}
}
