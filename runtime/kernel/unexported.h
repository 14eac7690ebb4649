/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The addresses and functions that a walk needs and that the kernel does not export. They are
 * looked up once, before any probe runs, and never change after that.
 */
#ifndef SW_KERNEL_UNEXPORTED_H
#define SW_KERNEL_UNEXPORTED_H

#include "../build_id.h"
#include "../walker.h"
#include "call.h"

/* A range is empty if the kernel is built without the feature. None needs KALLSYMS_ALL. */
static struct {
	struct sw_range text, init_text, entry_text;
	struct sw_range kretprobe_trampoline, graph_trampoline;
	struct sw_build_id id;
	unsigned long thread_start; /* where a task that has never run resumes */
} sw_kernel;

SW_UNEXPORTED(int, kernel_text_address, unsigned long address);
SW_UNEXPORTED(bool, is_bpf_text_address, unsigned long address);
SW_UNEXPORTED(struct ftrace_ops *, ftrace_ops_trampoline, unsigned long address);
SW_UNEXPORTED(const char *, kallsyms_lookup, unsigned long address, unsigned long *size,
	      unsigned long *offset, char **module, char *name);

/* These two look up symbols by name, and may sleep. */
static struct sw_range sw_range_between(const char *first, const char *end);
static struct sw_range sw_function_range(const char *name);

/* The function around an address. Empty if there is none. */
static struct sw_range sw_function_at(unsigned long address);

/* Fails if the kernel hides its symbols. May sleep. */
static int sw_unexported_init(void);

/*
 * Finds a table that kallsyms does not list: a long run of entries of this size, each starting with
 * an offset of so many bits from itself to kernel code, in rising order. May sleep.
 */
static struct sw_range sw_find_code_index(unsigned entry_size, unsigned bits);

#endif
