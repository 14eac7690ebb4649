/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "files.h"

#include "../compat/files.h"
#include "../cpu/registers.h"
#include "../peek.h"
#include "page_cache.h"
#include "path.h"

enum sw_file_state { SW_FILE_EMPTY, SW_FILE_FILLING, SW_FILE_READY };

static bool sw_inode_identity(const struct inode *inode, struct sw_file_identity *identity)
{
	return SW_PEEK(&identity->owner, inode->i_sb) && SW_READ(&identity->inode, inode->i_ino) &&
	       sw_read_ctime(&identity->changed, inode) &&
	       SW_READ(&identity->size, inode->i_size) &&
	       SW_READ(&identity->generation, inode->i_generation);
}

static bool sw_same_identity(const struct sw_file_identity *a, const struct sw_file_identity *b)
{
	return a->owner == b->owner && a->inode == b->inode &&
	       timespec64_equal(&a->changed, &b->changed) && a->size == b->size &&
	       a->generation == b->generation;
}

/*
 * Null if the list is full, or another CPU is adding this file just now. If *is_new, the caller
 * fills in the rest and publishes it.
 */
static struct sw_file *sw_claim_file(const struct sw_file_identity *identity, bool *is_new)
{
	u64 key = (unsigned long)identity->owner + rol64(identity->inode, 32) + identity->size;
	u32 version = identity->changed.tv_nsec + identity->changed.tv_sec * 7 +
		      identity->generation * 31LL;
	u32 number = sw_tree_child(&sw_file_numbers, version, key);
	struct sw_file *file = &sw_files[number];

	*is_new = false;
	if (likely(smp_load_acquire(&file->state) == SW_FILE_READY))
		return sw_same_identity(&file->identity, identity) ? file : NULL;
	if (!number || cmpxchg(&file->state, SW_FILE_EMPTY, SW_FILE_FILLING) != SW_FILE_EMPTY)
		return NULL;
	file->identity = *identity;
	*is_new = true;
	return file;
}

static struct sw_object *sw_object_by_build_id(sw_read_file_fn *read, const void *source,
					       struct sw_build_id *id)
{
	sw_read_build_id(read, source, id);
	return sw_embedded_object(SW_ID_BUILD_ID, id->bytes, id->size);
}

static noinline struct sw_object *sw_peek_object(const struct file *mapped, struct sw_build_id *id)
{
	struct address_space *space;
	struct sw_build_id unwanted;

	if (!SW_PEEK(&space, mapped->f_mapping))
		return NULL;
	return sw_object_by_build_id(sw_read_page_cache, space, id ? id : &unwanted);
}

/* Deleting or renaming a file moves its change time, but leaves its contents. */
static noinline struct sw_object *sw_object_before_rename(const struct sw_file *file,
							  bool is_deleted)
{
	struct sw_file_identity identity = file->identity;

	sw_for_each_file(older) {
		if (smp_load_acquire(&older->state) != SW_FILE_READY || !READ_ONCE(older->object))
			continue;
		identity.changed = older->identity.changed;
		/* Anyone can set a modification time, so that alone is not believed. */
		if (sw_same_identity(&identity, &older->identity) &&
		    timespec64_equal(&file->modified, &older->modified) &&
		    (file->id.size || is_deleted) && file->id.size == older->id.size &&
		    !memcmp(file->id.bytes, older->id.bytes, file->id.size))
			return smp_load_acquire(&older->object);
	}
	return NULL;
}

static struct sw_file *sw_file_for(const struct file *mapped, const struct task_struct *task)
{
	struct sw_file_identity identity SW_UNINITIALIZED;
	struct sw_file *file;
	struct inode *inode;
	unsigned links;
	bool is_new;

	if (!SW_PEEK(&inode, mapped->f_inode) || !sw_inode_identity(inode, &identity))
		return NULL;
	file = sw_claim_file(&identity, &is_new);
	if (is_new) {
		sw_file_path(mapped, task, file->path, sizeof(file->path));
		file->object = sw_peek_object(mapped, &file->id);
		if (sw_read_mtime(&file->modified, inode) && SW_READ(&links, inode->__i_nlink) &&
		    !file->object)
			file->object = sw_object_before_rename(file, !links);
		smp_store_release(&file->state, SW_FILE_READY);
	}
	return file;
}

static struct sw_file *sw_file_for_vdso(const struct mm_struct *mm, const struct sw_vma *vma)
{
	struct sw_range image = sw_vdso_image(mm, vma->private_data, vma->end - vma->start);
	struct sw_file_identity identity = { .owner = SW_POINTER(image.start),
					     .size = (loff_t)image.size };
	struct sw_file *file = NULL;
	bool is_new = false;

	if (image.size && !vma->page_offset)
		file = sw_claim_file(&identity, &is_new);
	if (is_new) {
		strscpy(file->path, SW_VDSO_NAME, sizeof(file->path));
		file->is_vdso = true;
		file->object = sw_object_by_build_id(sw_read_memory, &image, &file->id);
		smp_store_release(&file->state, SW_FILE_READY);
	}
	return file;
}

static struct sw_object *sw_object_by_contents(struct file *file)
{
	u64 hash = SW_CONTENT_HASH_SEED;
	void *buffer = kmalloc(PAGE_SIZE, GFP_KERNEL);
	loff_t position = 0;
	ssize_t size = -ENOMEM;

	while (buffer && (size = kernel_read(file, buffer, PAGE_SIZE, &position)) > 0) {
		hash = sw_content_hash(hash, buffer, size);
		cond_resched();
	}
	kfree(buffer);
	return size ? NULL : sw_embedded_object(SW_ID_CONTENT_HASH, &hash, sizeof(hash));
}

static bool sw_open_file_identity(struct file *file, struct sw_file_identity *identity)
{
	return sw_inode_identity(d_real_inode(file->f_path.dentry), identity);
}

/*
 * A probe cannot hash a file, nor read one that has left the page cache. So the files that are
 * now at the paths which the user named are read ahead of time.
 */
static void sw_recognise_named_file(const struct sw_object *named)
{
	struct file *opened = sw_open_path(named->path);
	struct sw_file_identity identity;
	struct sw_file *file = NULL;
	bool is_new = false;

	if (opened && sw_open_file_identity(opened, &identity))
		file = sw_claim_file(&identity, &is_new);
	if (is_new) {
		strscpy(file->path, named->path, sizeof(file->path));
		if (!sw_read_mtime(&file->modified, d_real_inode(opened->f_path.dentry)))
			file->modified = (struct timespec64){};
		file->object = sw_object_by_build_id(sw_read_file, opened, &file->id);
		if (!file->id.size)
			file->object = sw_object_by_contents(opened);
		smp_store_release(&file->state, SW_FILE_READY);
	}
	if (opened)
		fput(opened);
}

static int sw_files_init(void)
{
	size_t size = (STAPWIND_MAX_FILES + 1) * sizeof(*sw_files);

	sw_files = _stp_vzalloc(size + sw_tree_storage_size(STAPWIND_MAX_FILES));
	if (!sw_files)
		return -ENOMEM;
	sw_tree_init(&sw_file_numbers, (void *)sw_files + size, STAPWIND_MAX_FILES);
	for (struct sw_object *object = sw_objects; object < sw_objects + sw_object_count; object++)
		if (sw_object_is(object, SW_OBJECT_USER) && object->name[0] == '/')
			sw_recognise_named_file(object);
	return 0;
}

static void sw_files_deinit(void)
{
	if (sw_files)
		_stp_vfree(sw_files);
	sw_files = NULL;
}
