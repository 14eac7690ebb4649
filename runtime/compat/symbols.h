/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Kernel symbols and constants that have had more than one name. The look-ups may sleep. */
#ifndef SW_COMPAT_SYMBOLS_H
#define SW_COMPAT_SYMBOLS_H

#include <linux/kallsyms.h>

#ifdef CONFIG_X86
#include <asm/nospec-branch.h>
#ifndef RETPOLINE_THUNK_SIZE
#define RETPOLINE_THUNK_SIZE 32 /* unused, as such a kernel has no array of thunks */
#endif
#endif

#ifdef CONFIG_ARM64
/* The bits of TTBR0_EL1 that are not the address of the page tables. */
#ifdef TTBR_ASID_MASK
#define SW_TTBR_FLAGS (TTBR_ASID_MASK | 1)
#else
#define SW_TTBR_FLAGS (TTBRx_EL1_ASID_MASK | 1)
#endif

/* The kernel's own entry code lies from the first of these to the second. */
static inline const char *sw_exception_stub_name(bool is_from_user)
{
	if (kallsyms_lookup_name("el1t_64_sync"))
		return is_from_user ? "el0t_64_sync" : "el1t_64_sync";
	return is_from_user ? "el0_sync" : "el1_sync";
}
#endif

static inline unsigned long sw_find_kretprobe_trampoline(void)
{
	if (IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK))
		return kallsyms_lookup_name("arch_rethook_trampoline");
	return kallsyms_lookup_name("__kretprobe_trampoline")
		       ?: kallsyms_lookup_name("kretprobe_trampoline");
}

/* Where a task that has never run resumes. */
static inline unsigned long sw_find_thread_start(void)
{
	return kallsyms_lookup_name("ret_from_fork_asm") ?: kallsyms_lookup_name("ret_from_fork");
}

#endif
