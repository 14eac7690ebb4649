/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "queue.h"

#include <linux/irq_work.h>
#include <linux/sched/mm.h>

#include "../build_id.h"
#include "../user/vma.h"

#define SW_MMAP_LOCK_ATTEMPTS 50

static void sw_queue_changed(struct irq_work *unused)
{
	atomic_inc(&sw_queue_events);
	wake_up_all(&sw_queue_waiters);
}

static bool sw_helper_is_expected(void)
{
	return SW_LATE_TABLES && READ_ONCE(sw_helper_state) != SW_HELPER_ABSENT;
}

static void sw_want_table(struct sw_file *file)
{
	if (!sw_helper_is_expected())
		return;
	WRITE_ONCE(file->is_prefetch, false);
	if (READ_ONCE(file->request) != SW_UNASKED)
		return;
	WRITE_ONCE(file->wanted_by, current->pid);
	if (cmpxchg(&file->request, SW_UNASKED, SW_WANTED) == SW_UNASKED)
		irq_work_queue(&sw_queue_doorbell);
}

static enum sw_stop sw_why_no_table(const struct sw_file *file)
{
	if (READ_ONCE(file->request) == SW_ANSWERED && !READ_ONCE(file->object))
		return file->over_limit ? SW_STOP_TABLE_LIMIT : SW_STOP_NO_DATA;
	if (!SW_LATE_TABLES)
		return SW_STOP_NO_DATA;
	return sw_helper_is_expected() ? SW_STOP_TABLE_PENDING : SW_STOP_NO_HELPER;
}

/* `mapped` is null for a vDSO. Returns whether the file now waits for an answer. */
static bool sw_enqueue(struct sw_file *file, struct file *mapped, bool is_prefetch)
{
	bool waits;

	mutex_lock(&sw_queue_mutex);
	if (sw_helper_is_expected() && !file->object && READ_ONCE(file->request) < SW_QUEUED) {
		file->pinned = mapped ? get_file(mapped) : NULL;
		file->is_prefetch = xchg(&file->request, SW_QUEUED) == SW_UNASKED;
		atomic_inc(&sw_queued_count);
		sw_queue_changed(NULL);
	}
	if (!is_prefetch)
		WRITE_ONCE(file->is_prefetch, false);
	waits = file->request == SW_QUEUED;
	mutex_unlock(&sw_queue_mutex);
	return waits;
}

static void sw_dequeue(struct sw_file *file, enum sw_request_state outcome)
{
	mutex_lock(&sw_queue_mutex);
	if (xchg(&file->request, outcome) == SW_QUEUED)
		atomic_dec(&sw_queued_count);
	if (file->pinned)
		fput(file->pinned);
	file->pinned = NULL;
	mutex_unlock(&sw_queue_mutex);
	sw_queue_changed(NULL);
}

/* Never waits long for another process, whose lock may be stuck behind a dead file server. */
static bool sw_lock_mappings(struct mm_struct *mm)
{
	if (mm == current->mm)
		return !mmap_read_lock_killable(mm);
	for (unsigned attempt = 0; attempt < SW_MMAP_LOCK_ATTEMPTS; attempt++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(100, 200);
	}
	return false;
}

static unsigned sw_enqueue_process(struct task_struct *task, bool is_prefetch)
{
	struct mm_struct *mm = get_task_mm(task);
	unsigned waiting = 0;

	if (!mm)
		return 0;
	if (sw_lock_mappings(mm)) {
		for (struct vm_area_struct *vma = find_vma(mm, 0); vma;
		     vma = find_vma(mm, vma->vm_end)) {
			struct sw_file *file = NULL;
			struct sw_vma copy;

			if (!(vma->vm_flags & VM_EXEC))
				continue;
			if (vma->vm_file && S_ISREG(file_inode(vma->vm_file)->i_mode))
				file = sw_file_for(vma->vm_file, task);
			else if (sw_copy_vma(mm, vma, &copy) && sw_is_special(&copy, SW_VDSO_NAME))
				file = sw_file_for_vdso(mm, &copy);
			waiting += file && sw_enqueue(file, vma->vm_file, is_prefetch);
		}
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return waiting;
}

static bool sw_owner_is_privileged(void)
{
	return STP_PRIVILEGE_CONTAINS(STP_PRIVILEGE, STP_PR_STAPDEV);
}

static void sw_enqueue_pid(pid_t pid, bool is_prefetch)
{
	struct task_struct *task;
	bool is_owners;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
	is_owners = task && uid_eq(__task_cred(task)->euid, KUIDT_INIT(_stp_uid));
	rcu_read_unlock();
	if (!task)
		return;
	if (sw_owner_is_privileged() || is_owners)
		sw_enqueue_process(task, is_prefetch);
	put_task_struct(task);
}

/* Turns a probe's wish into a request. A process that has gone may have left the file in place. */
static void sw_enqueue_wanted(struct sw_file *file)
{
	struct sw_file_identity identity;
	struct file *opened;

	sw_enqueue_pid(READ_ONCE(file->wanted_by), false);
	if (READ_ONCE(file->request) != SW_WANTED)
		return;
	opened = file->is_vdso ? NULL : sw_open_path(file->path);
	if (file->is_vdso || (opened && sw_open_file_identity(opened, &identity) &&
			      sw_same_identity(&identity, &file->identity)))
		sw_enqueue(file, opened, false);
	if (opened)
		fput(opened);
	cmpxchg(&file->request, SW_WANTED, SW_UNASKED);
}

static void sw_enqueue_running_processes(void)
{
	const unsigned limit = PID_MAX_DEFAULT;
	const struct task_struct *task;
	unsigned count = 0;
	pid_t *pids;

	if (_stp_target) {
		sw_enqueue_pid(_stp_target, false);
		return;
	}
	pids = kvmalloc_array(limit, sizeof(*pids), GFP_KERNEL);
	rcu_read_lock();
	for_each_process(task)
		if (pids && count < limit && task->mm && task->tgid != current->tgid)
			pids[count++] = task->pid;
	rcu_read_unlock();
	/* Half the list stays free for the files that probes really meet. */
	while (count-- && sw_file_numbers.used < STAPWIND_MAX_FILES / 2 && !signal_pending(current))
		sw_enqueue_pid(pids[count], true);
	kvfree(pids);
}

static struct sw_file *sw_next_request(void)
{
	struct sw_file *prefetch = NULL;

	sw_for_each_file(file) {
		if (READ_ONCE(file->request) == SW_WANTED)
			sw_enqueue_wanted(file);
	}
	sw_for_each_file(file) {
		if (smp_load_acquire(&file->request) != SW_QUEUED)
			continue;
		if (!READ_ONCE(file->is_prefetch))
			return file;
		prefetch = prefetch ?: file;
	}
	return prefetch;
}

static void sw_abandon_requests(void)
{
	mutex_lock(&sw_queue_mutex);
	WRITE_ONCE(sw_helper_state, SW_HELPER_ABSENT);
	mutex_unlock(&sw_queue_mutex);
	sw_for_each_file(file) {
		if (READ_ONCE(file->request) == SW_WANTED || READ_ONCE(file->request) == SW_QUEUED)
			sw_dequeue(file, SW_UNASKED);
	}
	sw_queue_changed(NULL);
}
