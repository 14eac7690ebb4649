/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * All that the library knows of the CPU that it runs on. Each CPU's header defines these:
 *
 * sw_native_cpu               its descriptor
 * SW_NATIVE_SP, SW_NATIVE_FP  the registers that cached steps track
 * SW_HAS_LINK_REGISTER        a call does not push
 * SW_CODE_MODE                the bit of a pc that names an instruction set, or 0
 * SW_ADDRESS_BITS             how high code may lie
 * SW_CODE_GRAIN               what a pc is a multiple of
 * SW_DESCRIPTOR_SIZE, SW_TLS_IS_ABOVE_DESCRIPTOR   the layout of glibc's threads: see stacks.c
 * sw_syscall6                 gives a negative errno value; nobody can interpose or cancel it
 * sw_thread_pointer, sw_without_signature
 * struct sw_caller            the registers of an entry point's caller, just below that one's sp
 * sw_registers_of_caller
 * SW_ENTRY_POINT(name, f, n)  passes its n arguments to f, and then a struct sw_caller, so that no
 *                             frame of the library's own needs unwinding
 * SW_FORWARD(name, f)         a jump to a function of another library, which adds no frame
 * SW_CONTEXT_PC, sw_context_offset   where mcontext_t has the pc, and SW_CONTEXT_REGISTERS more
 */
#ifndef SW_LIB_CPU_NATIVE_H
#define SW_LIB_CPU_NATIVE_H

#include "runtime/unwind/cached_step.h"
#include "runtime/unwind/walk.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define SW_PAGE_SIZE 4096ULL /* the smallest that there is */
#define SW_WORD_SIZE ((sw_u64)sizeof(uintptr_t))
#define SW_NATIVE_LAYOUT sw_compact_layout(sizeof(uintptr_t), SW_HAS_LINK_REGISTER)

/* Addresses have 64 bits on every CPU, so that sums of junk do not wrap. */
SW_INLINE void *sw_pointer(sw_addr address)
{
	return (void *)(uintptr_t)address;
}

SW_INLINE sw_addr sw_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

#define SW_ASM_FUNCTION(name, body)                                                          \
	__asm__(".pushsection .text; .p2align 4; .globl " #name "; .type " #name             \
		", %function\n" SW_ASM_MODE #name ":\n" body "\n.size " #name ", . - " #name \
		"; .popsection")
#define SW_ENTRY_TARGET static __attribute__((__used__))

#if defined(__x86_64__) && !defined(__ILP32__)
#include "lib/cpu/x86_64/native.h"
#elif defined(__i386__)
#include "lib/cpu/i386/native.h"
#elif defined(__AARCH64EL__) && !defined(__ILP32__)
#include "lib/cpu/aarch64/native.h"
#elif defined(__ARM_EABI__) && defined(__ARMEL__)
#include "lib/cpu/arm/native.h"
#else
#error "libstapwind does not run on this CPU"
#endif

SW_INLINE long sw_syscall(long number, long a, long b, long c, long d)
{
	return sw_syscall6(number, a, b, c, d, 0, 0);
}

#define SW_CONTEXT_SP sw_context_offset(SW_NATIVE_SP)
#define SW_CONTEXT_FP sw_context_offset(SW_NATIVE_FP)

/* For a stepper that takes signal frames. */
#define SW_NATIVE_SIGNAL_FRAME                                \
	.signal_sp = (sw_s32)(SW_CONTEXT_SP - SW_CONTEXT_PC), \
	.signal_fp = (sw_s32)(SW_CONTEXT_FP - SW_CONTEXT_PC)

/* A pc as it is reported. */
SW_INLINE void *sw_code_pointer(sw_addr pc)
{
	return sw_pointer(pc & ~(sw_addr)SW_CODE_MODE);
}

#ifndef SW_HAS_HOT_PRIMITIVES
/* `bits & mask ? yes : no`, where a branch would be mispredicted. */
SW_INLINE sw_addr sw_select(sw_u64 bits, sw_u32 mask, sw_addr yes, sw_addr no)
{
	return __builtin_expect_with_probability(!!(bits & mask), 1, 0.5) ? yes : no;
}

SW_INLINE sw_addr sw_load_sum(sw_addr base, sw_u64 offset)
{
	uintptr_t value;

	__builtin_memcpy(&value, sw_pointer(base + offset), sizeof(value));
	return value;
}
#endif

#endif
