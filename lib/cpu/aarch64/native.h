/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's system calls, entry points and signal context on aarch64, where return addresses
 * may be signed. lib/cpu/native.h says what each definition is for.
 */
#ifndef SW_LIB_CPU_AARCH64_NATIVE_H
#define SW_LIB_CPU_AARCH64_NATIVE_H

#include "runtime/unwind/cpu/aarch64/descriptor.h"

#define sw_native_cpu sw_cpu_aarch64
#define SW_NATIVE_SP SW_AARCH64_SP
#define SW_NATIVE_FP SW_X29
#define SW_HAS_LINK_REGISTER 1
#define SW_CODE_MODE 0
#define SW_ADDRESS_BITS 48
#define SW_CODE_GRAIN 4
#define SW_DESCRIPTOR_SIZE 1536
#define SW_TLS_IS_ABOVE_DESCRIPTOR 1
#define SW_ASM_MODE ""

SW_INLINE long sw_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
	register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
	register long x8 __asm__("x8") = number;

	__asm__ volatile("svc #0"
			 : "+r"(x0)
			 : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
			 : "memory");
	return x0;
}

SW_INLINE sw_addr sw_thread_pointer(void)
{
	return sw_address(__builtin_thread_pointer());
}

/* Only the CPU knows how wide a signature is. One that cannot sign ignores this xpaclri. */
SW_INLINE sw_addr sw_without_signature(sw_addr return_address)
{
	register sw_addr x30 __asm__("x30") = return_address;

	__asm__("hint #7" : "+r"(x30));
	return x30;
}

struct sw_caller {
	sw_addr fp, pc, from_x19[10];
};

#define SW_LANDING_PAD "hint #34\n" /* bti c */
#define SW_ENTRY_POINT(name, target, count)                                         \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n" SW_LANDING_PAD                     \
			      "stp x29, x30, [sp, #-96]!; .cfi_def_cfa_offset 96\n" \
			      ".cfi_offset x29, -96; .cfi_offset x30, -88\n"        \
			      "stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]\n"  \
			      "stp x23, x24, [sp, #48]; stp x25, x26, [sp, #64]\n"  \
			      "stp x27, x28, [sp, #80]\n"                           \
			      "mov x29, sp; mov x" #count ", sp; bl " #target "\n"  \
			      "ldp x29, x30, [sp], #96; .cfi_def_cfa_offset 0\n"    \
			      ".cfi_restore x29; .cfi_restore x30; ret; .cfi_endproc")

#define SW_FORWARD(name, target) \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n" SW_LANDING_PAD "b " #target "; .cfi_endproc")

SW_INLINE void sw_registers_of_caller(const struct sw_caller *caller, struct sw_registers *all)
{
	all->pc = caller->pc;
	all->known = 0;
	sw_register_set(all, SW_AARCH64_SP, sw_address(caller + 1));
	sw_register_set(all, SW_X29, caller->fp);
	for (unsigned i = 0; i < SW_COUNT(caller->from_x19); i++)
		sw_register_set(all, SW_X19 + i, caller->from_x19[i]);
}

#define SW_CONTEXT_PC offsetof(mcontext_t, pc)
#define SW_CONTEXT_REGISTERS 32

SW_INLINE size_t sw_context_offset(unsigned number)
{
	return offsetof(mcontext_t, regs) + number * sizeof(sw_u64); /* sp follows x30 */
}

#endif
