/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the tests need to know of the CPU. With EMULATED they run under qemu-user. */
#ifndef TEST_CPU_H
#define TEST_CPU_H

#include <stdint.h>
#include <ucontext.h>

/* CONTEXT_WORDS starts the general registers, pc among them. */
#if defined(__x86_64__)
#define CONTEXT_WORDS(context) ((uintptr_t *)(context)->uc_mcontext.gregs)
#define CONTEXT_WORD_COUNT NGREG
#define READ_SP "mov %%rsp, %0"
#define TRAP_FLAG 0x100
#elif defined(__i386__)
#define CONTEXT_WORDS(context) ((uintptr_t *)(context)->uc_mcontext.gregs)
#define CONTEXT_WORD_COUNT NGREG
#define READ_SP "mov %%esp, %0"
#define TRAP_FLAG 0x100
#elif defined(__aarch64__)
#define CONTEXT_WORDS(context) ((uintptr_t *)&(context)->uc_mcontext + 1)
#define CONTEXT_WORD_COUNT 34
#define READ_SP "mov %0, sp"
#else
#define CONTEXT_WORDS(context) ((uintptr_t *)&(context)->uc_mcontext + 3)
#define CONTEXT_WORD_COUNT 17
#define READ_SP "mov %0, sp"
#endif

static inline __attribute__((always_inline)) uintptr_t stack_pointer(void)
{
	uintptr_t sp;

	__asm__ volatile(READ_SP : "=r"(sp) : : "memory");
	return sp;
}

#ifdef __arm__
#define CODE_MODE_BITS 1UL
/* libgcc's ARM unwinder leaves out the frame that it stops in. */
#define UNSEEN_BY_GLIBC 1
#else
#define CODE_MODE_BITS 0UL
#define UNSEEN_BY_GLIBC 0
#endif

/* As a backtrace gives it. */
#define RETURN_ADDRESS() ((void *)((uintptr_t)__builtin_return_address(0) & ~CODE_MODE_BITS))

#endif
