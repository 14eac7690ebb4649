/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "file_list.h"

#include "../script.h"

#include <linux/hash.h>

#define SW_FILE_BUCKET_BITS (ilog2(STAPWIND_MAX_FILES) + 1)

static struct sw_file **sw_file_buckets;

static struct sw_file *sw_next_file(struct sw_file *place)
{
	unsigned long number = place - sw_files;

	for_each_set_bit_from(number, sw_taken_files, STAPWIND_MAX_FILES)
		if (smp_load_acquire(&sw_files[number].is_listed))
			return &sw_files[number];
	return NULL;
}

static struct sw_file **sw_file_bucket(const struct sw_file_identity *identity)
{
	return &sw_file_buckets[hash_long((unsigned long)identity->owner + identity->inode,
					  SW_FILE_BUCKET_BITS)];
}

static __always_inline bool sw_same_identity(const struct sw_file_identity *a,
					     const struct sw_file_identity *b)
{
	return a->owner == b->owner && a->inode == b->inode &&
	       timespec64_equal(&a->changed, &b->changed) && a->size == b->size &&
	       a->generation == b->generation;
}

static __always_inline struct sw_file *sw_find_file(const struct sw_file_identity *identity)
{
	sw_for_each_version(file, identity) {
		if (likely(sw_same_identity(&file->identity, identity)))
			return file;
	}
	return NULL;
}

static bool sw_files_are_crowded(void)
{
	return atomic_read(&sw_file_count) >= STAPWIND_MAX_FILES * 3 / 4;
}

static struct sw_file *sw_new_file(const struct sw_file_identity *identity)
{
	unsigned long number;

	if (sw_files_are_crowded() && !READ_ONCE(sw_crowding_is_reported) &&
	    !xchg(&sw_crowding_is_reported, true))
		irq_work_queue(&sw_crowded_doorbell);
	for_each_clear_bit(number, sw_taken_files, STAPWIND_MAX_FILES) {
		if (test_and_set_bit_lock((long)number, sw_taken_files))
			continue;
		atomic_inc(&sw_file_count);
		sw_files[number].identity = *identity;
		sw_files[number].mapped_at = jiffies;
		return &sw_files[number];
	}
	return NULL;
}

static struct sw_file *sw_list_file(struct sw_file *file)
{
	struct sw_file **bucket = sw_file_bucket(&file->identity), *existing;

	file->base_name = kbasename(file->path);
	/* A retry means that another file has joined or left this very bucket. */
	do {
		file->next = smp_load_acquire(bucket);
		existing = sw_find_file(&file->identity);
		if (existing) {
			sw_free_file(file);
			return existing;
		}
	} while (cmpxchg(bucket, file->next, file) != file->next);
	smp_store_release(&file->is_listed, true);
	return file;
}

/* Others change only the bucket's head. */
static void sw_unlist_file(struct sw_file *file)
{
	struct sw_file *before = cmpxchg(sw_file_bucket(&file->identity), file, file->next);

	WRITE_ONCE(file->is_listed, false);
	if (before == file)
		return;
	while (before->next != file)
		before = before->next;
	smp_store_release(&before->next, file->next);
}

static void sw_free_file(struct sw_file *file)
{
	memset(file, 0, sizeof(*file));
	atomic_dec(&sw_file_count);
	clear_bit_unlock(file - sw_files, sw_taken_files);
}

static int sw_file_list_init(void (*when_crowded)(struct irq_work *))
{
	init_irq_work(&sw_crowded_doorbell, when_crowded);
	sw_files = sw_stap_allocate(STAPWIND_MAX_FILES * sizeof(*sw_files) +
				    (sizeof(void *) << SW_FILE_BUCKET_BITS));
	if (!sw_files)
		return -ENOMEM;
	sw_file_buckets = (void *)(sw_files + STAPWIND_MAX_FILES);
	return 0;
}

static void sw_file_list_deinit(void)
{
	sw_stap_free(sw_files);
	sw_files = NULL;
}
