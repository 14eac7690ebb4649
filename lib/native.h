/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * All that the library knows of the CPU that it runs on. Each CPU's header defines:
 *   sw_native_cpu, SW_NATIVE_FP    its descriptor, and the frame pointer that cached steps track
 *   SW_NATIVE_LINK                 the register that a call sets, if it does not push
 *   SW_ADDRESS_BITS, SW_CODE_GRAIN how high code may lie, and what its addresses are multiples of
 *   SW_SAVES_*                     how a cache entry says where a frame saves registers: entry.h
 *   SW_DESCRIPTOR_SIZE, SW_TLS_IS_ABOVE_DESCRIPTOR   the layout of glibc's threads: stacks.c
 *   sw_syscall6                    returns a negative errno value; nobody can interpose or cancel
 * it sw_thread_pointer, sw_without_signature struct sw_caller               what an entry point
 * leaves on the stack, just below the caller's sp SW_ENTRY_POINT(name, target, n)  passes its n
 * arguments to `target`, and then a struct sw_caller, so that no frame of the library's own needs
 * unwinding SW_FORWARD(name, target)       a jump to a function of another library, which adds no
 * frame SW_CONTEXT_*                   offsets in mcontext_t sw_registers_of_caller,
 * sw_registers_of_context
 */
#ifndef SW_LIB_NATIVE_H
#define SW_LIB_NATIVE_H

#include "runtime/unwind/walk.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define SW_PAGE_SIZE 4096ULL /* the smallest that there is */
#define SW_WORD_SIZE ((sw_u64)sizeof(uintptr_t))
#define SW_GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* for hashing by multiplication */

/* For atomic access: i386 aligns these to 4 bytes. */
typedef sw_u64 sw_aligned_u64 __attribute__((__aligned__(8)));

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
#include "lib/native_x86_64.h"
#elif defined(__i386__)
#include "lib/native_i386.h"
#elif defined(__AARCH64EL__) && !defined(__ILP32__)
#include "lib/native_aarch64.h"
#else
#error "libstapwind does not run on this CPU"
#endif

SW_INLINE long sw_syscall(long number, long a, long b, long c, long d)
{
	return sw_syscall6(number, a, b, c, d, 0, 0);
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
