/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The parts of the runtime that rest on an assumption about the kernel. One whose check fails when
 * the module loads is switched off for the script's whole run, before any probe can use it.
 */
#ifndef SW_SWITCHES_H
#define SW_SWITCHES_H

#include "script.h"

enum sw_switch {
	SW_SWITCH_KERNEL_STACKS,
	SW_SWITCH_ORC,
	SW_SWITCH_KRETPROBES,
	SW_SWITCH_USER_STACKS,
	SW_SWITCH_MOUNTS,
	SW_SWITCH_PAGE_CACHE
};

static u8 sw_parts_off;

static __always_inline bool sw_is_off(enum sw_switch part)
{
	return unlikely(sw_parts_off & BIT(part));
}

/* Warns once. `finding` is a clause about the kernel. */
static void sw_switch_off(enum sw_switch part, const char *finding)
{
	static const char *const consequences[] = {
		[SW_SWITCH_KERNEL_STACKS] = "kernel stacks are switched off",
		[SW_SWITCH_ORC] = "only code that is named with -d has exact kernel stacks",
		[SW_SWITCH_KRETPROBES] = "kernel stacks end at a function that has a return probe",
		[SW_SWITCH_USER_STACKS] = "user stacks are switched off",
		[SW_SWITCH_MOUNTS] = "a file's path starts at its mount point",
		[SW_SWITCH_PAGE_CACHE] =
			"a probe does not recognise a file that it meets for the first time",
	};

	if (!sw_is_off(part))
		sw_stap_warn("stapwind: this kernel fails a check: %s; so %s", finding,
			     consequences[part]);
	sw_parts_off |= BIT(part);
}

#endif
