/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* An x86 task's registers and address space, as the kernel keeps them. */
#include <asm/vdso.h>
#include <asm/vsyscall.h>

#include "../../unwind/cpu/x86/descriptor.h"

#define SW_BREAKPOINT_ADVANCE 1
#define SW_SIGRETURN_BACKSTEP 2
#define SW_SIGNATURE_MASK 0

#define SW_SLOT(name) (offsetof(struct pt_regs, name) / sizeof(long))

static const u8 sw_pt_regs_slots_32[SW_EIP] = {
	SW_SLOT(ax), SW_SLOT(cx), SW_SLOT(dx), SW_SLOT(bx),
	SW_SLOT(sp), SW_SLOT(bp), SW_SLOT(si), SW_SLOT(di),
};

#ifdef CONFIG_X86_64
static const u8 sw_pt_regs_slots[SW_RIP] = {
	SW_SLOT(ax),  SW_SLOT(dx),  SW_SLOT(cx),  SW_SLOT(bx),	SW_SLOT(si),  SW_SLOT(di),
	SW_SLOT(bp),  SW_SLOT(sp),  SW_SLOT(r8),  SW_SLOT(r9),	SW_SLOT(r10), SW_SLOT(r11),
	SW_SLOT(r12), SW_SLOT(r13), SW_SLOT(r14), SW_SLOT(r15),
};
#define sw_native_cpu sw_cpu_x86_64
#else
#define sw_pt_regs_slots sw_pt_regs_slots_32
#define sw_native_cpu sw_cpu_i386
#endif

static const struct sw_cpu *sw_user_cpu(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? sw_native_cpu() : sw_cpu_i386();
}

static __always_inline void sw_copy_registers(struct sw_registers *registers,
					      const struct pt_regs *regs, const u8 *slots,
					      unsigned count, unsigned long mask)
{
#pragma GCC unroll 16
	for (unsigned i = 0; i < count; i++)
		registers->values[i] = ((const unsigned long *)regs)[slots[i]] & mask;
	registers->known = (1U << count) - 1;
	registers->pc = regs->ip & mask;
}

static void sw_load_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	if (walk->given.cpu->word_size == sizeof(long))
		sw_copy_registers(&walk->anchor.registers, regs, sw_pt_regs_slots,
				  ARRAY_SIZE(sw_pt_regs_slots), ULONG_MAX);
	else
		sw_copy_registers(&walk->anchor.registers, regs, sw_pt_regs_slots_32, SW_EIP,
				  U32_MAX);
}

static unsigned long *sw_register_slot(const struct sw_cpu *cpu, struct pt_regs *regs,
				       unsigned number)
{
	const u8 *slots = cpu->word_size == sizeof(long) ? sw_pt_regs_slots : sw_pt_regs_slots_32;

	return number < cpu->return_column ? (unsigned long *)regs + slots[number] : NULL;
}

static bool sw_registers_are_made_up(const struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_FIXED);
}

/* Every kind of return hook records the slot that it overwrote. */
static sw_addr sw_uretprobe_key(const struct sw_return *to)
{
	return to->slot;
}

static bool sw_is_kretprobe_key(sw_addr key, const struct sw_return *to)
{
	return key == to->slot;
}

static sw_addr sw_graph_key(const struct sw_return *to)
{
	return to->slot;
}

static bool sw_is_user_gate(unsigned long address)
{
	return IS_ENABLED(CONFIG_X86_64) && (address & PAGE_MASK) == VSYSCALL_ADDR;
}

static struct sw_range sw_vdso_image(const struct mm_struct *mm,
				     const struct vm_special_mapping *special, unsigned long size)
{
	const struct vdso_image *image = mm->context.vdso_image;

	return image ? (struct sw_range){ (unsigned long)image->data, image->size }
		     : (struct sw_range){};
}
