/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Since Linux 6.12, uprobe_register returns a handle, and uprobe_unregister is two functions that
 * take it. Give a SystemTap that predates this the pair that it expects.
 */
#include "stapwind_features.h"

#if defined(SW_HAVE_UPROBE_HANDLES) && !defined(SW_STAP_HAS_UPROBE_HANDLES) && \
	!defined(_UPROBES_INODE_C_)
#include <linux/uprobes.h>
#include <linux/xarray.h>

/* By the address of the consumer. It holds no memory once it is empty. */
static DEFINE_XARRAY(sw_uprobe_handles);

static void sw_uprobe_release(struct uprobe *handle, struct uprobe_consumer *consumer)
{
	uprobe_unregister_nosync(handle, consumer);
	uprobe_unregister_sync();
}

static int sw_uprobe_register(struct inode *inode, loff_t offset, struct uprobe_consumer *consumer)
{
	struct uprobe *handle = uprobe_register(inode, offset, 0, consumer);
	int error;

	if (IS_ERR(handle))
		return PTR_ERR(handle);
	error = xa_insert(&sw_uprobe_handles, (unsigned long)consumer, handle, GFP_KERNEL);
	if (error)
		sw_uprobe_release(handle, consumer);
	return error;
}

static void sw_uprobe_unregister(struct uprobe_consumer *consumer)
{
	struct uprobe *handle = xa_erase(&sw_uprobe_handles, (unsigned long)consumer);

	if (handle)
		sw_uprobe_release(handle, consumer);
}

#define uprobe_register sw_uprobe_register
#define uprobe_unregister(inode, offset, consumer) sw_uprobe_unregister(consumer)

/* The same kernels turn this warning on, and the same SystemTap draws it. */
#pragma GCC diagnostic ignored "-Wempty-body"
#endif

#include_next <linux/uprobes-inode.c>
