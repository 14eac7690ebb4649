/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "processes.h"

#include "../script.h"

#include <linux/sched/mm.h>

#define SW_MMAP_LOCK_ATTEMPTS 50
/* Room for the processes that start between the count and the listing. */
#define SW_SPARE_PIDS 1024

static bool sw_owner_may_see(const struct task_struct *task)
{
	return sw_script.is_privileged || uid_eq(__task_cred(task)->euid, KUIDT_INIT(sw_stap_uid));
}

static bool sw_lock_mappings(struct mm_struct *mm)
{
	for (unsigned attempt = 0; attempt < SW_MMAP_LOCK_ATTEMPTS; attempt++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(100, 200);
	}
	return false;
}

static bool sw_visit_mappings(struct task_struct *task, struct mm_struct *mm, sw_visit_fn *visit)
{
	bool goes_on = true;

	if (!sw_lock_mappings(mm))
		return true;
	for (struct vm_area_struct *vma = find_vma(mm, 0); vma && goes_on;
	     vma = find_vma(mm, vma->vm_end)) {
		struct sw_vma copy;

		rcu_read_lock();
		goes_on = !sw_copy_vma(mm, vma, &copy) || visit(task, mm, &copy);
		rcu_read_unlock();
	}
	mmap_read_unlock(mm);
	return goes_on;
}

static bool sw_visit_process(pid_t pid, sw_visit_fn *visit)
{
	struct mm_struct *mm = NULL;
	struct task_struct *task;
	bool goes_on = true, may_see;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
	may_see = task && sw_owner_may_see(task);
	rcu_read_unlock();
	if (may_see)
		mm = get_task_mm(task);
	if (mm) {
		goes_on = sw_visit_mappings(task, mm, visit);
		mmput(mm);
	}
	if (task)
		put_task_struct(task);
	return goes_on;
}

/* Lists a thread of each process that has memory: its first thread may have ended. */
static unsigned sw_list_processes(pid_t *pids, unsigned capacity)
{
	const struct task_struct *process, *thread;
	unsigned count = 0;

	rcu_read_lock();
	for_each_process(process)
		for_each_thread(process, thread) {
			if (!READ_ONCE(thread->mm) || count == capacity)
				continue;
			if (pids)
				pids[count] = thread->pid;
			count++;
			break;
		}
	rcu_read_unlock();
	return count;
}

static void sw_visit_processes(sw_visit_fn *visit)
{
	const unsigned capacity = sw_list_processes(NULL, UINT_MAX) + SW_SPARE_PIDS;
	pid_t *pids = kvmalloc_array(capacity, sizeof(*pids), GFP_KERNEL);
	unsigned count = pids ? sw_list_processes(pids, capacity) : 0;

	while (count-- && !fatal_signal_pending(current) && sw_visit_process(pids[count], visit))
		cond_resched();
	kvfree(pids);
}
