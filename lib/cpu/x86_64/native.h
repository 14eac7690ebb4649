/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's system calls, entry points and signal context on x86_64. lib/cpu/native.h says what
 * each definition is for.
 */
#ifndef SW_LIB_CPU_X86_64_NATIVE_H
#define SW_LIB_CPU_X86_64_NATIVE_H

#include "lib/cpu/x86_common.h"

#define sw_native_cpu sw_cpu_x86_64
#define SW_NATIVE_SP SW_RSP
#define SW_NATIVE_FP SW_RBP
#define SW_ADDRESS_BITS 47
#define SW_DESCRIPTOR_SIZE 2048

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

SW_INLINE sw_addr sw_thread_pointer(void)
{
	sw_addr pointer;

	__asm__("mov %%fs:0, %0" : "=r"(pointer));
	return pointer;
}

#define SW_HAS_HOT_PRIMITIVES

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

struct sw_caller {
	sw_addr padding, r15, r14, r13, r12, rbx, fp, pc;
};

#ifdef __CET__
#define SW_LANDING_PAD "endbr64\n"
#else
#define SW_LANDING_PAD ""
#endif

#define SW_ARGUMENT_AFTER_0 "rdi"
#define SW_ARGUMENT_AFTER_2 "rdx"
#define SW_ARGUMENT_AFTER_5 "r9"
#define SW_ENTRY_POINT(name, target, count)                                     \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n" SW_LANDING_PAD                 \
			      ".irp saved, rbp, rbx, r12, r13, r14, r15, rax\n" \
			      "push %\\saved; .cfi_adjust_cfa_offset 8\n"       \
			      ".endr\n"                                         \
			      "mov %rsp, %" SW_ARGUMENT_AFTER_##count           \
			"\n"                                                    \
			"call " #target "\n"                                    \
			"add $56, %rsp; .cfi_adjust_cfa_offset -56; ret; .cfi_endproc")

#define SW_FORWARD(name, target)                                                \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n" SW_LANDING_PAD "jmp *" #target \
			      "@GOTPCREL(%rip); .cfi_endproc")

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

#define SW_CONTEXT_PC SW_CONTEXT_PLACE(REG_RIP)
#define SW_CONTEXT_REGISTERS 16

SW_INLINE size_t sw_context_offset(unsigned number)
{
	static const sw_u8 places[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					REG_R12, REG_R13, REG_R14, REG_R15 };

	return SW_CONTEXT_PLACE(places[number]);
}

#endif
