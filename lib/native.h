/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the library knows of the CPU that it runs on. */
#ifndef SW_LIB_NATIVE_H
#define SW_LIB_NATIVE_H

#if !defined(__x86_64__) || defined(__ILP32__)
#error "libstapwind runs on x86_64 only"
#endif

#include "runtime/unwind/cpu_x86.h"
#include "runtime/unwind/walk.h"

#include <stddef.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define SW_PAGE_SIZE 4096ULL
#define SW_WORD_SIZE 8ULL
#define SW_GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* for hashing by multiplication */

SW_INLINE const struct sw_cpu *sw_native_cpu(void)
{
	return sw_cpu_x86_64();
}

/* Returns a negative errno value on failure. Unlike libc's, nobody can interpose or cancel it. */
SW_INLINE long sw_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

SW_INLINE long sw_syscall(long number, long a, long b, long c, long d)
{
	return sw_syscall6(number, a, b, c, d, 0, 0);
}

/* glibc's descriptor of the calling thread. */
SW_INLINE sw_addr sw_thread_pointer(void)
{
	sw_addr pointer;

	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

/* `bits & mask ? yes : no`, where a branch would be mispredicted. */
SW_INLINE sw_addr sw_select(sw_u64 bits, sw_u32 mask, sw_addr yes, sw_addr no)
{
	__asm__("test %2, %k1; cmovnz %3, %0" : "+r"(no) : "r"(bits), "ir"(mask), "r"(yes) : "cc");
	return no;
}

/* Adds and reads in one instruction: a compiler would reuse a sum that it has, and wait for it. */
SW_INLINE sw_addr sw_load_sum(sw_addr base, sw_u64 offset)
{
	sw_addr value;

	__asm__ volatile("mov (%1, %2), %0" : "=r"(value) : "r"(base), "r"(offset));
	return value;
}

/* What an entry point leaves on the stack: the registers of its caller, whose sp is just above. */
struct sw_caller {
	sw_addr padding, r15, r14, r13, r12, rbx, fp, pc;
};

#ifdef __CET__
#define SW_LANDING_PAD "endbr64\n"
#else
#define SW_LANDING_PAD ""
#endif

#define SW_ASM_FUNCTION(name, body)                                                 \
	__asm__(".pushsection .text; .p2align 4; .globl " #name "; .type " #name    \
		", @function\n" #name ": .cfi_startproc\n" SW_LANDING_PAD body "\n" \
		".cfi_endproc; .size " #name ", . - " #name "; .popsection")

/*
 * Defines `name`, which passes its five arguments at most to `target`, and a struct sw_caller in
 * the argument register that follows them. No frame of the library's own then needs unwinding.
 */
#define SW_ENTRY_POINT(name, target, argument_register)                         \
	SW_ASM_FUNCTION(name, ".irp saved, rbp, rbx, r12, r13, r14, r15, rax\n" \
			      "push %\\saved; .cfi_adjust_cfa_offset 8\n"       \
			      ".endr\n"                                         \
			      "mov %rsp, %" argument_register "\n"              \
			      "call " #target "\n"                              \
			      "add $56, %rsp; .cfi_adjust_cfa_offset -56; ret")
#define SW_ARGUMENT_1 "rdi"
#define SW_ARGUMENT_3 "rdx"
#define SW_ARGUMENT_6 "r9"
#define SW_ENTRY_TARGET static __attribute__((__used__))

/* Defines `name` as a jump to a function of another library, so that it adds no frame. */
#define SW_FORWARD(name, target) SW_ASM_FUNCTION(name, "jmp *" #target "@GOTPCREL(%rip)")

SW_INLINE void sw_registers_of_caller(const struct sw_caller *caller, struct sw_registers *all)
{
	all->pc = caller->pc;
	all->known = 0;
	sw_register_set(all, SW_RSP, (sw_addr)(caller + 1));
	sw_register_set(all, SW_RBP, caller->fp);
	sw_register_set(all, SW_RBX, caller->rbx);
	sw_register_set(all, SW_R12, caller->r12);
	sw_register_set(all, SW_R13, caller->r13);
	sw_register_set(all, SW_R14, caller->r14);
	sw_register_set(all, SW_R15, caller->r15);
}

/* Offsets in ucontext_t, which is also what sp points to when a signal handler has returned. */
#define SW_CONTEXT_PC offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP])
#define SW_CONTEXT_SP offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP])
#define SW_CONTEXT_FP offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP])

SW_INLINE void sw_registers_of_context(const ucontext_t *context, struct sw_registers *all)
{
	static const sw_u8 places[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					REG_R12, REG_R13, REG_R14, REG_R15 };

	all->pc = (sw_addr)context->uc_mcontext.gregs[REG_RIP];
	all->known = 0;
	for (unsigned number = 0; number < SW_COUNT(places); number++)
		sw_register_set(all, number, (sw_addr)context->uc_mcontext.gregs[places[number]]);
}

#endif
