/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Builds the path of a mapped file, in any context. The kernel's d_path takes locks that the probe
 * may have interrupted, so this follows the directory entries through reads that cannot fault.
 */
#ifndef SW_USER_PATH_H
#define SW_USER_PATH_H

/* As the process `task` sees it. A path that does not fit loses its start. */
static void sw_file_path(const struct file *file, const struct task_struct *task, char *text,
			 size_t size);

#endif
