/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "path.h"

#include <linux/fs_struct.h>
#include <linux/mount.h>

#include "../compat/files.h"
#include "../peek.h"
#include "../switches.h"

#define SW_MAX_PATH_STEPS 256

/* The end of the private struct mount's head, unchanged since Linux 3.3. */
struct sw_mount {
	void *parent; /* points one struct hlist_node before this */
	struct dentry *mountpoint;
	struct vfsmount public;
};

static bool sw_leave_mount(struct path *path)
{
	const struct sw_mount *mount = container_of(path->mnt, struct sw_mount, public);
	struct vfsmount *outer;
	void *parent;

	if (sw_is_off(SW_SWITCH_MOUNTS) || !SW_PEEK(&parent, mount->parent) ||
	    !SW_READ(&path->dentry, mount->mountpoint))
		return false;
	outer = &((struct sw_mount *)(parent + sizeof(struct hlist_node)))->public;
	swap(outer, path->mnt);
	return outer != path->mnt;
}

static void sw_file_path(const struct file *file, const struct task_struct *task, char *text,
			 size_t size)
{
	char *start = text + size - 1;
	struct path path, root = {};
	struct fs_struct *fs;

	*start = '\0';
	if (SW_PEEK(&fs, task->fs) && !SW_PEEK(&root, fs->root))
		root = (struct path){};
	if (!SW_PEEK(&path, *sw_user_path(file)))
		path = root;
	for (unsigned step = 0; step < SW_MAX_PATH_STEPS && !path_equal(&path, &root); step++) {
		struct dentry *top, *parent;
		struct qstr name;

		if (!SW_PEEK(&top, path.mnt->mnt_root))
			break;
		if (path.dentry == top) {
			if (!sw_leave_mount(&path))
				break;
			continue;
		}
		if (!SW_PEEK(&name, path.dentry->d_name) ||
		    !SW_READ(&parent, path.dentry->d_parent) || name.len >= start - text ||
		    !sw_is_kernel_memory(name.name) ||
		    copy_from_kernel_nofault(start - name.len, name.name, name.len))
			break;
		start -= name.len + 1;
		*start = '/';
		if (parent == path.dentry)
			break;
		path.dentry = parent;
	}
	memmove(text, start, text + size - start);
}
