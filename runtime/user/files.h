/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Recognises a mapped file: finds or makes its entry in the list of files, and the object that it
 * is. An object is known by its build-id, so a copy of a named file is recognised at once.
 */
#ifndef SW_USER_FILES_H
#define SW_USER_FILES_H

#include "../walker.h"
#include "file_list.h"
#include "vma.h"

#define SW_VDSO_NAME "[vdso]"

/* Needs no reference to the inode. */
static bool sw_inode_identity(const struct inode *inode, struct sw_file_identity *identity);

/* Reads a file's build-id into `id`, and gives the compiled-in object that has it, or null. */
static struct sw_object *sw_object_by_build_id(sw_read_file_fn *read, const void *source,
					       struct sw_build_id *id);

/* The same from the page cache, for a probe. `id` may be null. */
static struct sw_object *sw_peek_object(const struct file *mapped, struct sw_build_id *id);

/* Is it memory that only has the form of a file, as shared anonymous memory and a JIT's memfd? */
static bool sw_is_mere_memory(const struct file *mapped);

/*
 * These give an entry, which lasts as file_list.h says, or null. They are safe in any context. The
 * first adds none; the others fail for mere memory, and if the list is full.
 */
static struct sw_file *sw_known_file(const struct file *mapped);
static struct sw_file *sw_file_for(const struct file *mapped, const struct task_struct *task);
static struct sw_file *sw_file_for_vdso(const struct mm_struct *mm, const struct sw_vma *vma);

/* The inode that mappings of an open file have: on an overlay, the one underneath. */
static bool sw_open_file_identity(struct file *file, struct sw_file_identity *identity);

/* May sleep. The objects and the list must be set up first. */
static void sw_recognise_named_files(void);

#endif
