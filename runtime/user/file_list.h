/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The list of mapped files that the script has met: a hash table of fixed size. A file is known by
 * its inode and change time, so a rewritten one is new.
 *
 * Any context may search it and add to it, without a lock. Only user/eviction.c removes entries,
 * and it waits for an RCU grace period before their places are used again. So an entry lasts for as
 * long as its reader keeps preemption off, as a probe does, or holds rcu_read_lock.
 */
#ifndef SW_USER_FILE_LIST_H
#define SW_USER_FILE_LIST_H

#include <linux/irq_work.h>

#include "../build_id.h"
#include "../objects.h"

#define SW_PATH_SIZE 256

struct sw_file_identity {
	const void *owner; /* the superblock, or a vDSO's image */
	typeof(((struct inode *)NULL)->i_ino) inode;
	struct timespec64 changed;
	loff_t size;
	u32 generation;
};

/* How far the request for a late table has come. A file that is being asked for is not evicted. */
enum sw_request_state {
	SW_UNASKED,
	SW_WANTED,  /* by a probe, which has no reference to the file */
	SW_PINNING, /* for a moment, while somebody takes that reference */
	SW_QUEUED,
	SW_ANSWERED,
	SW_EVICTED
};

struct sw_file {
	struct sw_file *next; /* in its bucket, which has all the versions of an inode */
	bool is_listed;

	/* These are fixed once it is listed. */
	struct sw_file_identity identity;
	bool is_vdso;
	bool is_permanent; /* it could not be recognised again */
	char path[SW_PATH_SIZE];
	const char *base_name; /* the end of the path */
	struct sw_build_id id;
	struct timespec64 modified;

	struct sw_object *object; /* set at most once */
	unsigned long mapped_at;  /* when it was last known to be mapped, in jiffies */
	u32 id_unit;		  /* see ids/units.h */
	int warned;

	/* These belong to late/. */
	int request;
	int urgency;
	pid_t wanted_by;
	struct file *pinned;
	bool over_limit;
	unsigned long answered_at;
	char trouble[96]; /* why the helper gave no table */
};

static struct sw_file *sw_files;
static atomic_t sw_file_count;
static DECLARE_BITMAP(sw_taken_files, STAPWIND_MAX_FILES);

/* It is rung when a file is added to a crowded list, and not again until the flag is cleared. */
static struct irq_work sw_crowded_doorbell;
static int sw_crowding_is_reported;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define sw_for_each_file(file) \
	for (struct sw_file *file = sw_next_file(sw_files); file; file = sw_next_file(file + 1))
#define sw_for_each_version(file, identity)                                           \
	for (struct sw_file *file = smp_load_acquire(sw_file_bucket(identity)); file; \
	     file = smp_load_acquire(&file->next))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first listed file at or after this place, or null. */
static struct sw_file *sw_next_file(struct sw_file *place);
static struct sw_file **sw_file_bucket(const struct sw_file_identity *identity);
static bool sw_files_are_crowded(void);

static bool sw_same_identity(const struct sw_file_identity *a, const struct sw_file_identity *b);
static struct sw_file *sw_find_file(const struct sw_file_identity *identity);

/* An entry for the caller to fill in and list. Null if there is no room. */
static struct sw_file *sw_new_file(const struct sw_file_identity *identity);

/* Gives the file or, if another CPU has listed the same one meanwhile, that. */
static struct sw_file *sw_list_file(struct sw_file *file);

/* One caller at a time. The place can be freed once those who may have found it are done. */
static void sw_unlist_file(struct sw_file *file);
static void sw_free_file(struct sw_file *file);

/* These two may sleep. */
static int sw_file_list_init(void (*when_crowded)(struct irq_work *));
static void sw_file_list_deinit(void);

#endif
