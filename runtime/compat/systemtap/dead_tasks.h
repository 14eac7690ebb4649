/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * SystemTap keeps a record of each mmap call until the call returns. On PREEMPT_RT it learns of a
 * call only after that, and so drops the record at the task's next call. A task that makes none
 * leaves its record for ever, and the hundredth such task ends the script with an error.
 */
#ifndef SW_DEAD_TASKS_H
#define SW_DEAD_TASKS_H

/* Needs __stp_tf_map_lock, which the caller of the function that this replaces holds. */
static struct __stp_tf_map_entry *sw_free_call_record_(void)
{
	struct __stp_tf_map_entry *record = sw_free_call_record_void();
	struct hlist_node *next;

	if (record)
		return record;
	rcu_read_lock();
	for (unsigned i = 0; i < ARRAY_SIZE(__stp_tf_map_table); i++)
		hlist_for_each_entry_safe(record, next, &__stp_tf_map_table[i], hlist)
		{
			if (pid_task(find_pid_ns(record->pid, &init_pid_ns), PIDTYPE_PID))
				continue;
			hlist_del(&record->hlist);
			__stp_tf_map_put_free_entry(record);
		}
	rcu_read_unlock();
	return sw_free_call_record_void();
}

#endif
