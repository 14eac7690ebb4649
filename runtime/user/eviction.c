/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "eviction.h"

#include <linux/sort.h>
#include <linux/workqueue.h>

#include "../ids/units.h"
#include "../objects.h"
#include "../script.h"
#include "files.h"
#include "processes.h"

/* Looking at every process takes time. In the background it gets this share of one CPU at most. */
#define SW_EVICTION_DUTY 10
/* How long nobody tries again after finding that everything is mapped. */
#define SW_FUTILE_EVICTION_REST HZ

struct sw_unmapped_file {
	unsigned long age;
	struct sw_file *file;
};

static struct {
	unsigned long ended_at, rest; /* in jiffies */
	bool was_futile;
	bool is_closing;
} sw_eviction;

static bool sw_note_mapped_file(struct task_struct *task, const struct mm_struct *mm,
				const struct sw_vma *vma)
{
	struct sw_file *file = vma->file ? sw_known_file(vma->file) : NULL;

	if (file)
		WRITE_ONCE(file->mapped_at, jiffies);
	return !READ_ONCE(sw_eviction.is_closing);
}

static int sw_older_first(const void *a, const void *b)
{
	const struct sw_unmapped_file *first = a, *second = b;

	return (first->age < second->age) - (first->age > second->age);
}

static unsigned sw_list_unmapped_files(struct sw_unmapped_file *list)
{
	const unsigned long start = jiffies;
	unsigned count = 0;

	sw_visit_processes(sw_note_mapped_file);
	if (fatal_signal_pending(current) || READ_ONCE(sw_eviction.is_closing))
		return 0;
	sw_for_each_file(file) {
		const unsigned long mapped_at = READ_ONCE(file->mapped_at);

		if (!file->is_permanent && !time_in_range(mapped_at, start, jiffies))
			list[count++] = (struct sw_unmapped_file){ start - mapped_at, file };
	}
	sort(list, count, sizeof(*list), sw_older_first, NULL);
	return count;
}

static void sw_count_objects_files(void)
{
	sw_for_each_object(object) {
		object->file_count = 0;
	}
	sw_for_each_file(file) {
		struct sw_object *object = READ_ONCE(file->object);

		if (object)
			object->file_count++;
	}
}

/* Unlists files until half of each limit is free. Moves them to the list's front, and counts them.
 */
static unsigned sw_unlist_oldest(struct sw_unmapped_file *list, unsigned count, size_t wanted_bytes)
{
	const size_t most_bytes =
		min(SW_TABLE_BYTES_LIMIT / 2, SW_TABLE_BYTES_LIMIT - wanted_bytes);
	size_t bytes = sw_late_table_bytes;
	unsigned unlisted = 0;

	sw_count_objects_files();
	for (unsigned i = 0; i < count; i++) {
		struct sw_file *file = list[i].file;
		struct sw_object *object;

		if (atomic_read(&sw_file_count) - unlisted <= STAPWIND_MAX_FILES / 2 &&
		    bytes <= most_bytes)
			break;
		if (cmpxchg(&file->request, SW_UNASKED, SW_EVICTED) != SW_UNASKED &&
		    cmpxchg(&file->request, SW_ANSWERED, SW_EVICTED) != SW_ANSWERED)
			continue;
		sw_unlist_file(file);
		list[unlisted++] = list[i];
		object = READ_ONCE(file->object);
		if (object && object->is_late && !--object->file_count)
			bytes -= object->table.header->size;
	}
	return unlisted;
}

static void sw_free_unlisted(const struct sw_unmapped_file *list, unsigned count)
{
	/* After this no probe has these files, and none can give their objects to another file. */
	synchronize_rcu();
	sw_count_objects_files();
	if (sw_script.takes_ids)
		sw_save_names_of_evicted();
	WRITE_ONCE(sw_objects_generation, sw_objects_generation + 1);
	/* After this no probe is naming an id from them. */
	synchronize_rcu();
	sw_for_each_object(object) {
		if (object->is_late && !object->file_count)
			sw_late_object_remove(object);
	}
	for (unsigned i = 0; i < count; i++)
		sw_free_file(list[i].file);
}

static unsigned long sw_eviction_rest_left(void)
{
	const unsigned long rested = jiffies - READ_ONCE(sw_eviction.ended_at);
	const unsigned long rest = READ_ONCE(sw_eviction.rest);

	return rested < rest ? rest - rested : 0;
}

static void sw_evict(size_t wanted_bytes)
{
	struct sw_unmapped_file *list = NULL;

	if (mutex_lock_killable(&sw_late_objects_mutex))
		return;
	if (!sw_eviction.was_futile || !sw_eviction_rest_left())
		list = kvmalloc_array(STAPWIND_MAX_FILES, sizeof(*list), GFP_KERNEL);
	if (list) {
		const unsigned long start = jiffies;
		unsigned count = sw_list_unmapped_files(list);
		unsigned long rest = (jiffies - start) * SW_EVICTION_DUTY;

		sw_eviction.was_futile = !count;
		if (!count)
			rest = max_t(unsigned long, rest, SW_FUTILE_EVICTION_REST);
		count = sw_unlist_oldest(list, count, wanted_bytes);
		if (count)
			sw_free_unlisted(list, count);
		WRITE_ONCE(sw_eviction.rest, rest + 1);
		WRITE_ONCE(sw_eviction.ended_at, jiffies);
	}
	mutex_unlock(&sw_late_objects_mutex);
	kvfree(list);
}

static void sw_evict_in_background(struct work_struct *unused)
{
	if (sw_files_are_crowded())
		sw_evict(0);
	WRITE_ONCE(sw_crowding_is_reported, false);
}

static DECLARE_DELAYED_WORK(sw_eviction_work, sw_evict_in_background);

static void sw_schedule_eviction(struct irq_work *unused)
{
	/* A script that takes no user stack is spared the time to compile all this. */
	if (sw_script.takes_user_stacks)
		schedule_delayed_work(&sw_eviction_work, sw_eviction_rest_left());
}

static void sw_eviction_deinit(void)
{
	WRITE_ONCE(sw_eviction.is_closing, true);
	irq_work_sync(&sw_crowded_doorbell);
	if (sw_script.takes_user_stacks)
		cancel_delayed_work_sync(&sw_eviction_work);
}
