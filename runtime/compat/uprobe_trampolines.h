/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * On x86_64, uprobes may enter the kernel by a system call instead of a breakpoint: return probes
 * from Linux 6.11, and probes on a long nop from 6.18. The call is made from a few instructions in
 * the process that push registers first, so a sample or a signal can find a thread there with its
 * sp moved. We read those instructions and assume nothing of them. On other CPUs these do nothing.
 */
#ifndef SW_COMPAT_UPROBE_TRAMPOLINES_H
#define SW_COMPAT_UPROBE_TRAMPOLINES_H

#include "../walker.h"

#define SW_PROBE_TRAMPOLINE_NAME "[uprobes-trampoline]"

/* May sleep. */
static void sw_uprobe_trampolines_init(void);

/*
 * Corrects a walk's first registers if they stand in the return trampoline, and the kernel has yet
 * to find the real return address: they become those at its start. `mapping` is the pc's, or null.
 * False if the kernel is rewriting them just now; `interrupted` has its own registers, or is null.
 */
static bool sw_rewind_return_trampoline(struct sw_walk *walk, const struct sw_mapping *mapping,
					const struct pt_regs *regs,
					const struct pt_regs *interrupted);

/* For a site in one of the mappings that uprobes makes. Leaves the rule alone outside trampolines.
 */
static void sw_trampoline_rule(struct sw_walk *walk, const struct sw_mapping *mapping,
			       unsigned long site, struct sw_rule *rule);

/* A probed nop becomes two instructions, of which the first lowers sp unknown to the table. */
static void sw_allow_for_probe_call(const struct sw_mapping *mapping, unsigned long site,
				    struct sw_rule *rule);

#endif
