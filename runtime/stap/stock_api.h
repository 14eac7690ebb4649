/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The functions that SystemTap's own tapsets and generated code call, under SystemTap's names and
 * with its types. They need a running probe.
 */
#ifndef SW_STAP_STOCK_API_H
#define SW_STAP_STOCK_API_H

/* Later SystemTaps pass the context too. */
#define _stp_snprint_addr(text, size, address, flags, task, ...) \
	sw_format_address(text, size, address, flags, task)
#define _stp_print_addr(address, flags, task, ...) \
	((void)sw_format_address(NULL, 0, address, flags, task))

static int sw_format_address(char *text, size_t size, unsigned long address, int flags,
			     struct task_struct *task);
static const char *_stp_kallsyms_lookup(unsigned long address, unsigned long *size,
					unsigned long *offset, const char **object,
					struct task_struct *task);
static unsigned long _stp_stack_kernel_get(struct context *c, unsigned depth);
static unsigned long _stp_stack_user_get(struct context *c, unsigned depth);
static void _stp_stack_kernel_sprint(char *text, int size, struct context *c, int flags);
static void _stp_stack_user_sprint(char *text, int size, struct context *c, int flags);
static void _stp_stack_kernel_print(struct context *c, int flags);
static void _stp_stack_user_print(struct context *c, int flags);

/* The (pc, sp, fp) functions call this, overwrite those registers, and have the walk start anew. */
static struct pt_regs *_stp_get_uregs(struct context *c);

/* For a $variable that only a caller's registers hold. They are left in the context's info.regs. */
static unsigned long _stp_stack_unwind_one_kernel(struct context *c, unsigned depth);
static unsigned long _stp_stack_unwind_one_user(struct context *c, unsigned depth);

#endif
