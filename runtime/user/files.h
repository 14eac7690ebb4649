/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The mapped files that probes have met, and the object that each one is. A file is known by its
 * inode and change time, so a rewritten one is new; an object is known by its build-id, so a copy
 * is recognised at once. Entries are added without a lock, and stay until the script ends.
 */
#ifndef SW_USER_FILES_H
#define SW_USER_FILES_H

#include "../build_id.h"
#include "../objects.h"
#include "../walker.h"
#include "vma.h"

#define SW_PATH_SIZE 256
#define SW_VDSO_NAME "[vdso]"

struct sw_file_identity {
	const void *owner; /* the superblock, or a vDSO's image */
	typeof(((struct inode *)NULL)->i_ino) inode;
	struct timespec64 changed;
	loff_t size;
	u32 generation;
};

/* How far the request for a late table has come. */
enum sw_request_state { SW_UNASKED, SW_WANTED, SW_QUEUED, SW_ANSWERED };

struct sw_file {
	int state;
	/* These are fixed once the state is SW_FILE_READY. */
	struct sw_file_identity identity;
	bool is_vdso;
	char path[SW_PATH_SIZE];
	struct sw_build_id id;
	struct timespec64 modified;

	struct sw_object *object; /* set at most once */
	int request;
	pid_t wanted_by;
	bool is_prefetch;
	bool over_limit;
	char trouble[96]; /* why the helper gave no table */
	struct file *pinned;
	int warned;
};

/* The stack tree, one level deep, is the lock-free hash set that numbers the files. */
static struct sw_tree sw_file_numbers;
static struct sw_file *sw_files;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define sw_for_each_file(file)                    \
	for (struct sw_file *file = sw_files + 1; \
	     file <= sw_files + READ_ONCE(sw_file_numbers.used); file++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Needs no reference to the inode. */
static bool sw_inode_identity(const struct inode *inode, struct sw_file_identity *identity);
static bool sw_same_identity(const struct sw_file_identity *a, const struct sw_file_identity *b);

/* Reads a file's build-id into `id`, and gives the compiled-in object that has it, or null. */
static struct sw_object *sw_object_by_build_id(sw_read_file_fn *read, const void *source,
					       struct sw_build_id *id);

/* The same from the page cache, for a probe. `id` may be null. */
static struct sw_object *sw_peek_object(const struct file *mapped, struct sw_build_id *id);

/* The entry for a file that `task` maps, or null. Safe in any context. */
static struct sw_file *sw_file_for(const struct file *mapped, const struct task_struct *task);

/* The entry for a mapping that is a vDSO, or null. */
static struct sw_file *sw_file_for_vdso(const struct mm_struct *mm, const struct sw_vma *vma);

/* The inode that mappings of an open file have: on an overlay, the one underneath. */
static bool sw_open_file_identity(struct file *file, struct sw_file_identity *identity);

/* These two may sleep. The objects must be listed first. */
static int sw_files_init(void);
static void sw_files_deinit(void);

#endif
