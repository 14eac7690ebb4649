/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Between struct pt_regs and the core's numbered registers. */
#ifndef SW_KERNEL_REGISTERS_H
#define SW_KERNEL_REGISTERS_H

#define SW_SLOT(name) (offsetof(struct pt_regs, name) / sizeof(long))

static const u8 sw_pt_regs_slots_64[SW_RIP] = {
	SW_SLOT(ax),  SW_SLOT(dx),  SW_SLOT(cx),  SW_SLOT(bx),	SW_SLOT(si),  SW_SLOT(di),
	SW_SLOT(bp),  SW_SLOT(sp),  SW_SLOT(r8),  SW_SLOT(r9),	SW_SLOT(r10), SW_SLOT(r11),
	SW_SLOT(r12), SW_SLOT(r13), SW_SLOT(r14), SW_SLOT(r15),
};

static const u8 sw_pt_regs_slots_32[SW_EIP] = {
	SW_SLOT(ax), SW_SLOT(cx), SW_SLOT(dx), SW_SLOT(bx),
	SW_SLOT(sp), SW_SLOT(bp), SW_SLOT(si), SW_SLOT(di),
};

static __always_inline void sw_copy_registers(struct sw_registers *registers,
					      const struct pt_regs *regs, const u8 *slots,
					      unsigned count, sw_addr mask)
{
#pragma GCC unroll 16
	for (unsigned i = 0; i < count; i++)
		registers->values[i] = ((const unsigned long *)regs)[slots[i]] & mask;
	registers->known = (1U << count) - 1;
	registers->pc = regs->ip & mask;
}

static void sw_load_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	if (walk->cpu->word_size == sizeof(u64))
		sw_copy_registers(&walk->anchor, regs, sw_pt_regs_slots_64, SW_RIP, U64_MAX);
	else
		sw_copy_registers(&walk->anchor, regs, sw_pt_regs_slots_32, SW_EIP, U32_MAX);
}

/* Registers that are not known become 0. */
static void sw_store_registers(const struct sw_cpu *cpu, const struct sw_registers *registers,
			       struct pt_regs *regs)
{
	const u8 *slots = cpu->word_size == sizeof(u64) ? sw_pt_regs_slots_64 : sw_pt_regs_slots_32;

	for (unsigned i = 0; i < cpu->return_column; i++)
		((unsigned long *)regs)[slots[i]] =
			sw_register_known(registers, i) ? registers->values[i] : 0;
	regs->ip = registers->pc;
}

static void sw_load_frame(struct sw_walk *walk, sw_addr pc, sw_addr sp, sw_addr fp)
{
	walk->anchor.pc = pc;
	walk->anchor.known = 0;
	sw_register_set(&walk->anchor, walk->cpu->sp, sp);
	sw_register_set(&walk->anchor, walk->cpu->fp, fp);
}

#endif
