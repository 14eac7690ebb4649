/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's system calls, entry points and signal context on i386. lib/cpu/native.h says what
 * each definition is for.
 */
#ifndef SW_LIB_CPU_I386_NATIVE_H
#define SW_LIB_CPU_I386_NATIVE_H

#include "lib/cpu/x86_common.h"

#define sw_native_cpu sw_cpu_i386
#define SW_NATIVE_SP SW_ESP
#define SW_NATIVE_FP SW_EBP
#define SW_ADDRESS_BITS 32
#define SW_DESCRIPTOR_SIZE 1024

/* The last argument goes in ebp, which only a whole function can borrow and describe. */
__attribute__((__visibility__("hidden"))) long sw_syscall6(long number, long a, long b, long c,
							   long d, long e, long f);
__asm__(".ifndef sw_syscall6\n"
	".pushsection .text.sw_syscall6, \"axG\", @progbits, sw_syscall6, comdat\n"
	".weak sw_syscall6; .hidden sw_syscall6; .type sw_syscall6, @function\n"
	"sw_syscall6: .cfi_startproc\n"
	".irp saved, ebp, edi, esi, ebx\n"
	"push %\\saved; .cfi_adjust_cfa_offset 4; .cfi_rel_offset \\saved, 0\n"
	".endr\n"
	"mov 20(%esp), %eax; mov 24(%esp), %ebx; mov 28(%esp), %ecx; mov 32(%esp), %edx\n"
	"mov 36(%esp), %esi; mov 40(%esp), %edi; mov 44(%esp), %ebp; int $0x80\n"
	".irp saved, ebx, esi, edi, ebp\n"
	"pop %\\saved; .cfi_adjust_cfa_offset -4; .cfi_restore \\saved\n"
	".endr\n"
	"ret; .cfi_endproc; .size sw_syscall6, . - sw_syscall6; .popsection\n"
	".endif");

SW_INLINE sw_addr sw_thread_pointer(void)
{
	uintptr_t pointer;

	__asm__("mov %%gs:0, %0" : "=r"(pointer));
	return pointer;
}

struct sw_caller {
	uintptr_t edi, esi, ebx, fp, pc;
};

/* The padding keeps sp a multiple of 16 at the call. Each push copies one argument. */
#define SW_ENTRY_POINT(name, target, count)                                              \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n"                                         \
			      ".set .Lpadding, (8 - 4 * " #count ") & 15\n"              \
			      ".set .Lframe, 20 + .Lpadding + 4 * " #count "\n"          \
			      ".irp saved, ebp, ebx, esi, edi\n"                         \
			      "push %\\saved; .cfi_adjust_cfa_offset 4\n"                \
			      ".endr\n"                                                  \
			      "mov %esp, %eax\n"                                         \
			      "sub $.Lpadding, %esp; .cfi_adjust_cfa_offset .Lpadding\n" \
			      "push %eax; .cfi_adjust_cfa_offset 4\n"                    \
			      ".rept " #count "\n"                                       \
			      "pushl .Lframe(%esp); .cfi_adjust_cfa_offset 4\n"          \
			      ".endr\n"                                                  \
			      "call " #target "\n"                                       \
			      "add $.Lframe, %esp; .cfi_def_cfa_offset 4; ret; .cfi_endproc")

#define SW_FORWARD(name, target)                                              \
	SW_ASM_FUNCTION(name, ".cfi_startproc\n"                              \
			      "call 1f; 1: .cfi_adjust_cfa_offset 4\n"        \
			      "pop %ecx; .cfi_adjust_cfa_offset -4\n"         \
			      "add $_GLOBAL_OFFSET_TABLE_ + (. - 1b), %ecx\n" \
			      "jmp *" #target "@GOT(%ecx); .cfi_endproc")

SW_INLINE void sw_registers_of_caller(const struct sw_caller *caller, struct sw_registers *all)
{
	all->pc = caller->pc;
	all->known = 0;
	sw_register_set(all, SW_ESP, sw_address(caller + 1));
	sw_register_set(all, SW_EBP, caller->fp);
	sw_register_set(all, SW_EBX, caller->ebx);
	sw_register_set(all, SW_ESI, caller->esi);
	sw_register_set(all, SW_EDI, caller->edi);
}

#define SW_CONTEXT_PC SW_CONTEXT_PLACE(REG_EIP)
#define SW_CONTEXT_REGISTERS 8

SW_INLINE size_t sw_context_offset(unsigned number)
{
	static const sw_u8 places[] = { REG_EAX, REG_ECX, REG_EDX, REG_EBX,
					REG_ESP, REG_EBP, REG_ESI, REG_EDI };

	return SW_CONTEXT_PLACE(places[number]);
}

#endif
