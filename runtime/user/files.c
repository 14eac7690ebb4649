/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "files.h"

#include "../compat/files.h"
#include "../cpu/registers.h"
#include "../peek.h"
#include "page_cache.h"
#include "path.h"

static __always_inline bool sw_inode_identity(const struct inode *inode,
					      struct sw_file_identity *identity)
{
	return SW_PEEK(&identity->owner, inode->i_sb) && SW_READ(&identity->inode, inode->i_ino) &&
	       sw_read_ctime(&identity->changed, inode) &&
	       SW_READ(&identity->size, inode->i_size) &&
	       SW_READ(&identity->generation, inode->i_generation);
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

/* A memfd may hold a real program, and a deleted file's first page may have left the cache. */
static noinline bool sw_is_mere_memory(const struct file *mapped)
{
	struct address_space *space;
	struct super_block *disk;
	struct inode *inode;
	unsigned long kind;
	char magic[SELFMAG];
	unsigned links;
	umode_t mode;

	if (!SW_PEEK(&inode, mapped->f_inode) || !SW_PEEK(&mode, inode->i_mode))
		return false;
	if (!S_ISREG(mode))
		return true;
	if (!SW_READ(&links, inode->__i_nlink) || links || !SW_READ(&space, mapped->f_mapping))
		return false;
	if (sw_read_page_cache(space, 0, magic, sizeof(magic)))
		return memcmp(magic, ELFMAG, sizeof(magic)) != 0;
	return SW_READ(&disk, inode->i_sb) && SW_PEEK(&kind, disk->s_magic) &&
	       (kind == TMPFS_MAGIC || kind == HUGETLBFS_MAGIC) && sw_starts_with_hole(space);
}

/* Deleting or renaming a file moves its change time, but leaves its contents. */
static struct sw_object *sw_object_before_rename(const struct sw_file *file, bool is_deleted)
{
	struct sw_file_identity identity = file->identity;

	sw_for_each_version(older, &identity) {
		identity.changed = older->identity.changed;
		/* Anyone can set a modification time, so that alone is not believed. */
		if (READ_ONCE(older->object) && sw_same_identity(&identity, &older->identity) &&
		    timespec64_equal(&file->modified, &older->modified) &&
		    (file->id.size || is_deleted) && file->id.size == older->id.size &&
		    !memcmp(file->id.bytes, older->id.bytes, file->id.size))
			return smp_load_acquire(&older->object);
	}
	return NULL;
}

static noinline struct sw_file *sw_add_file(const struct file *mapped,
					    const struct task_struct *task)
{
	struct sw_file_identity identity;
	struct sw_file *file;
	struct inode *inode;
	unsigned links;

	if (!SW_PEEK(&inode, mapped->f_inode) || !sw_inode_identity(inode, &identity) ||
	    sw_is_mere_memory(mapped))
		return NULL;
	file = sw_new_file(&identity);
	if (!file)
		return NULL;
	sw_file_path(mapped, task, file->path, sizeof(file->path));
	file->object = sw_peek_object(mapped, &file->id);
	if (sw_read_mtime(&file->modified, inode) && SW_READ(&links, inode->__i_nlink) &&
	    !file->object)
		file->object = sw_object_before_rename(file, !links);
	return sw_list_file(file);
}

static struct sw_file *sw_known_file(const struct file *mapped)
{
	struct sw_file_identity identity SW_UNINITIALIZED;
	struct inode *inode;

	return SW_PEEK(&inode, mapped->f_inode) && sw_inode_identity(inode, &identity)
		       ? sw_find_file(&identity)
		       : NULL;
}

static __always_inline struct sw_file *sw_file_for(const struct file *mapped,
						   const struct task_struct *task)
{
	return sw_known_file(mapped) ?: sw_add_file(mapped, task);
}

static struct sw_file *sw_file_for_vdso(const struct mm_struct *mm, const struct sw_vma *vma)
{
	struct sw_range image = sw_vdso_image(mm, vma->private_data, vma->end - vma->start);
	struct sw_file_identity identity = { .owner = SW_POINTER(image.start),
					     .size = (loff_t)image.size };
	struct sw_file *file;

	if (!image.size || vma->page_offset)
		return NULL;
	file = sw_find_file(&identity);
	if (file || !(file = sw_new_file(&identity)))
		return file;
	strscpy(file->path, SW_VDSO_NAME, sizeof(file->path));
	file->is_vdso = file->is_permanent = true;
	file->object = sw_object_by_build_id(sw_read_memory, &image, &file->id);
	return sw_list_file(file);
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

	if (opened && sw_open_file_identity(opened, &identity))
		file = sw_new_file(&identity);
	if (file) {
		strscpy(file->path, named->path, sizeof(file->path));
		if (!sw_read_mtime(&file->modified, d_real_inode(opened->f_path.dentry)))
			file->modified = (struct timespec64){};
		file->is_permanent = true;
		file->object = sw_object_by_build_id(sw_read_file, opened, &file->id);
		if (!file->id.size)
			file->object = sw_object_by_contents(opened);
		sw_list_file(file);
	}
	if (opened)
		fput(opened);
}

static void sw_recognise_named_files(void)
{
	sw_for_each_embedded_object(object) {
		if (sw_object_is(object, SW_OBJECT_USER) && object->name[0] == '/')
			sw_recognise_named_file(object);
	}
}
