/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Inodes and open files, in the same terms on every kernel. */
#ifndef SW_COMPAT_FILES_H
#define SW_COMPAT_FILES_H

#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/shmem_fs.h>

#include "../peek.h"
#include "stapwind_features.h"

#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546 /* private to FUSE before Linux 5.17 */
#endif

#ifdef SW_HAVE_INODE_TIME_FIELDS
/* From Linux 6.13, the top bit of the nanoseconds says that somebody has asked for the time. */
static __always_inline bool sw_read_time(struct timespec64 *time, const time64_t *seconds,
					 const u32 *nanoseconds)
{
	u32 word;

	if (!SW_READ(&time->tv_sec, *seconds) || !SW_READ(&word, *nanoseconds))
		return false;
	time->tv_nsec = word & S32_MAX;
	return true;
}
#define SW_CTIME(inode) &(inode)->i_ctime_sec, &(inode)->i_ctime_nsec
#define SW_MTIME(inode) &(inode)->i_mtime_sec, &(inode)->i_mtime_nsec
#else
static __always_inline bool sw_read_time(struct timespec64 *time, const struct timespec64 *source)
{
	return SW_READ(&time->tv_sec, source->tv_sec) && SW_READ(&time->tv_nsec, source->tv_nsec);
}
#ifdef SW_HAVE_PRIVATE_CTIME
#define SW_CTIME(inode) (&(inode)->__i_ctime)
#else
#define SW_CTIME(inode) (&(inode)->i_ctime)
#endif
#ifdef SW_HAVE_PRIVATE_MTIME
#define SW_MTIME(inode) (&(inode)->__i_mtime)
#else
#define SW_MTIME(inode) (&(inode)->i_mtime)
#endif
#endif

/* These two need no reference to the inode, but its address must have been checked. */
static __always_inline bool sw_read_ctime(struct timespec64 *time, const struct inode *inode)
{
	return sw_read_time(time, SW_CTIME(inode));
}

static __always_inline bool sw_read_mtime(struct timespec64 *time, const struct inode *inode)
{
	return sw_read_time(time, SW_MTIME(inode));
}

/*
 * Where the file has the path that it was opened by; that is still to be peeked at. A mapping from
 * an overlay holds the file of a layer, whose own path means nothing to the user.
 */
static inline const struct path *sw_user_path(const struct file *file)
{
#ifdef SW_HAVE_BACKING_FILE_USER_PATH
	fmode_t mode;

	if (SW_PEEK(&mode, file->f_mode) && (mode & FMODE_BACKING))
		return backing_file_user_path((struct file *)file);
#endif
	return &file->f_path;
}

/* May sleep. */
static inline bool sw_may_read(struct file *file)
{
#ifdef SW_HAVE_FILE_PERMISSION
	return !file_permission(file, MAY_READ);
#else
	return !inode_permission(file_inode(file), MAY_READ);
#endif
}

/* An empty file in memory, or an error pointer. May sleep. */
static inline struct file *sw_create_memory_file(const char *name)
{
#ifdef SW_HAVE_SHMEM_VMA_FLAGS
	return shmem_file_setup(name, 0, mk_vma_flags(VMA_NORESERVE_BIT));
#else
	return shmem_file_setup(name, 0, VM_NORESERVE);
#endif
}

#endif
