/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Has stapio's main thread end the script. When the -c command exits, stapio ends the script from a
 * signal handler, which may have interrupted a thread that reads the output. That thread would then
 * wait in the module for output that only it can read.
 */
#ifndef SW_COMPAT_TRANSPORT_C
#define SW_COMPAT_TRANSPORT_C

static ssize_t _stp_ctl_write_cmd(struct file *file, const char __user *message, size_t size,
				  loff_t *position);

/* This renames SystemTap's definition, but not the pointers to it in the control file's tables. */
#define _stp_ctl_write_cmd(...) sw_stock_write_command(__VA_ARGS__)
#include_next <transport/transport.c>
#undef _stp_ctl_write_cmd

static ssize_t _stp_ctl_write_cmd(struct file *file, const char __user *message, size_t size,
				  loff_t *position)
{
	u32 type;

	if (thread_group_leader(current) || size < sizeof(type) ||
	    get_user(type, (const u32 __user *)message) || type != STP_EXIT)
		return sw_stock_write_command(file, message, size, position);
	/* As after exit() in a script, the main thread answers this with the same command. */
	_stp_request_exit();
	return (ssize_t)size;
}

#endif
