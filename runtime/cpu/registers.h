/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What the glue of each CPU says about a task's registers and address space. All of it is safe in
 * any context. Besides these functions, the CPU's registers.h defines:
 *
 *   sw_native_cpu()         the descriptor of the kernel's own code
 *   SW_SIGNATURE_MASK       the bits of a return address that are not part of the address
 *   SW_BREAKPOINT_ADVANCE   how far the pc has moved when a breakpoint traps
 *   SW_SIGRETURN_BACKSTEP   from the pc in rt_sigreturn back to where its trampoline has a rule
 */
#ifndef SW_CPU_REGISTERS_H
#define SW_CPU_REGISTERS_H

#include "../peek.h"
#include "../walker.h"

/* The descriptor of the user code that these registers belong to, which may be 32-bit. */
static const struct sw_cpu *sw_user_cpu(struct pt_regs *regs);

/* Makes these the walk's first frame. walk->given.cpu must be set. */
static void sw_load_registers(struct sw_walk *walk, const struct pt_regs *regs);

/* Where pt_regs keeps the register of a DWARF number, or null. */
static unsigned long *sw_register_slot(const struct sw_cpu *cpu, struct pt_regs *regs,
				       unsigned number);

/* True of the registers of a software perf event, where only the pc is real. */
static bool sw_registers_are_made_up(const struct pt_regs *regs);

/* The value by which each kind of return hook records the frame that it has taken. */
static sw_addr sw_uretprobe_key(const struct sw_return *to);
static sw_addr sw_graph_key(const struct sw_return *to);
static bool sw_is_kretprobe_key(sw_addr key, const struct sw_return *to);

/* Is it user code that lies above the task's address limit? */
static bool sw_is_user_gate(unsigned long address);

/* The kernel's own copy of the vDSO that is mapped with this size. Empty if there is none. */
static struct sw_range sw_vdso_image(const struct mm_struct *mm,
				     const struct vm_special_mapping *special, unsigned long size);

#if defined(CONFIG_X86)
#include "x86/registers.h"
#elif defined(CONFIG_ARM64)
#include "arm64/registers.h"
#elif defined(CONFIG_ARM)
#include "arm/registers.h"
#endif

#endif
