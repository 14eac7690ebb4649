/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's system calls, entry points and signal context on 32-bit ARM, from ARMv7 on, in ARM
 * or Thumb code. lib/cpu/native.h says what each definition is for.
 */
#ifndef SW_LIB_CPU_ARM_NATIVE_H
#define SW_LIB_CPU_ARM_NATIVE_H

#include "runtime/unwind/cpu/arm/descriptor.h"

#if __ARM_ARCH < 7
#error "libstapwind needs ARMv7, for its 64-bit atomic operations"
#endif

#define sw_native_cpu sw_cpu_arm
#define SW_NATIVE_SP SW_ARM_SP
#define SW_HAS_LINK_REGISTER 1
#define SW_CODE_MODE SW_THUMB
#define SW_ADDRESS_BITS 32
#define SW_CODE_GRAIN 1
#define SW_DESCRIPTOR_SIZE 1024
#define SW_TLS_IS_ABOVE_DESCRIPTOR 1

/* Most of the process is likely to be in the library's own instruction set. */
#ifdef __thumb__
#define SW_NATIVE_FP SW_R7
#define SW_ASM_MODE ".syntax unified; .thumb; .thumb_func\n"
#else
#define SW_NATIVE_FP SW_ARM_R11
#define SW_ASM_MODE ".syntax unified; .arm\n"
#endif

/* The number goes in r7, which may be the frame pointer. */
SW_INLINE long sw_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
	register long r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
	register long r3 __asm__("r3") = d, r4 __asm__("r4") = e, r5 __asm__("r5") = f;
	register long r6 __asm__("r6") = number;

	__asm__ volatile("mov ip, r7; mov r7, r6; svc #0; mov r7, ip"
			 : "+r"(r0)
			 : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r6)
			 : "ip", "memory");
	return r0;
}

SW_INLINE sw_addr sw_thread_pointer(void)
{
	return sw_address(__builtin_thread_pointer());
}

SW_INLINE sw_addr sw_without_signature(sw_addr return_address)
{
	return return_address;
}

struct sw_caller {
	uintptr_t padding;
	union {
		uintptr_t from_r4[8];
		struct {
			uintptr_t below_fp[SW_NATIVE_FP - SW_R4], fp;
		};
	};
	uintptr_t pc;
};

/* The fifth argument and the sixth go on the stack. */
#define SW_CALL_AFTER_0(target) "mov r0, sp; bl " #target
#define SW_CALL_AFTER_2(target) "mov r2, sp; bl " #target
#define SW_CALL_AFTER_5(target) \
	"ldr ip, [sp, #40]; mov lr, sp; .pad #8; push {ip, lr}; bl " #target "; add sp, sp, #8"
#define SW_ENTRY_POINT(name, target, count)                                                        \
	SW_ASM_FUNCTION(name,                                                                      \
			".fnstart; .save {r3-r11, lr}; push {r3-r11, lr}\n" SW_CALL_AFTER_##count( \
				target) "\n"                                                       \
					"pop {r3-r11, pc}; .fnend")

#define SW_FORWARD(name, target) SW_ASM_FUNCTION(name, "b " #target)

SW_INLINE void sw_registers_of_caller(const struct sw_caller *caller, struct sw_registers *all)
{
	all->pc = caller->pc;
	all->known = 0;
	sw_register_set(all, SW_ARM_SP, sw_address(caller + 1));
	for (unsigned i = 0; i < SW_COUNT(caller->from_r4); i++)
		sw_register_set(all, SW_R4 + i, caller->from_r4[i]);
}

#define SW_CONTEXT_PC offsetof(mcontext_t, arm_pc)
#define SW_CONTEXT_REGISTERS (SW_ARM_CPSR + 1)

SW_INLINE size_t sw_context_offset(unsigned number)
{
	return offsetof(mcontext_t, arm_r0) + number * sizeof(uintptr_t);
}

/* getcontext leaves cpsr as it found it, and has the mode in the pc. */
#define SW_HAS_STRAY_CONTEXT_REGISTERS
SW_INLINE void sw_forget_stray_registers(struct sw_registers *all)
{
	const sw_addr processor_mode = 0x1f, user_mode = 0x10;

	all->known &= ~(1U << SW_ARM_PC);
	if ((all->pc & SW_THUMB) || (all->values[SW_ARM_CPSR] & processor_mode) != user_mode)
		all->known &= ~(1U << SW_ARM_CPSR);
}

#endif
