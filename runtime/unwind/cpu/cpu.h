/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A descriptor holds all that the walk knows of a CPU: its registers, its calling convention, and
 * functions that recognize its instructions. The rest of the core is written against this struct,
 * so any host can walk any CPU's stack. A 32-bit task on a 64-bit kernel simply uses another
 * descriptor.
 */
#ifndef SW_UNWIND_CPU_CPU_H
#define SW_UNWIND_CPU_CPU_H

#include "instruction.h"
#include "../rule.h"

/* The longest stretch of code that the descriptors look at, before or after an address. */
#define SW_CODE_WINDOW 16

/* An x86 kernel meets no CPU with a link register, so its modules need not pay for the tests. */
#if defined(__KERNEL__) && (defined(__x86_64__) || defined(__i386__))
#define SW_LINKED_CPUS 0
#else
#define SW_LINKED_CPUS 1
#endif

/* One way to lay out a frame record. The offsets are from the frame pointer. */
struct sw_record_layout {
	sw_u8 fp;
	sw_u8 mode; /* of the code that uses it */
	sw_s8 saved_fp, return_address, cfa;
};

struct sw_cpu {
	const char *name;
	const char *const *register_names;
	sw_addr address_mask;
	sw_addr signature_mask; /* the bits of a signed return address that are no address */
	sw_u32 callee_saved;	/* a bit for each register */
	sw_u16 elf_machine;
	sw_u8 word_size;
	sw_u8 register_count;
	sw_u8 value_count; /* the first registers: those that DWARF may use as values */
	sw_u8 sp;
	sw_u8 fp;		   /* the one that compact steps track */
	sw_u8 return_column;	   /* where DWARF describes the return address */
	sw_u8 call_alignment_mask; /* sp's bits that are clear before a call */

	/* An address of code may name an instruction set in its low bit: the Thumb bit. */
	sw_u8 mode_mask;
	sw_u8 status_register;	/* or 0; it has the flags and the IT state where ARM's cpsr does */
	sw_u8 status_mode_flag; /* where that has the mode of an exact pc */

	/* Does a call leave its return address in a link register? That is the return column. */
	sw_bool has_link;
	/* These are only for such a CPU. */
	sw_bool pops_pc;
	sw_bool records_float; /* a record may lie anywhere in its frame */
	sw_u8 record_count;
	sw_u32 frame_pointers; /* a bit for each */
	const struct sw_record_layout *records;

	/* The rule on a function's first instruction. */
	void (*entry_rule)(const struct sw_cpu *cpu, struct sw_rule *rule);
	/* The rule of a function that has set up its frame pointer. */
	void (*frame_record_rule)(const struct sw_cpu *cpu, struct sw_rule *rule);
	/* Do the `size` bytes before `end` finish with a call instruction? */
	sw_bool (*ends_in_call)(const sw_u8 *end, unsigned size, unsigned mode);
	/* Might a probe's breakpoint have replaced the start of such a call? */
	sw_bool (*ends_in_probed_call)(const sw_u8 *end, unsigned size, unsigned mode);
	/* If `code` starts a sigreturn call, gives the rule for the kernel's signal frame. */
	sw_bool (*sigreturn_rule)(const sw_u8 *code, unsigned size, struct sw_rule *rule);
	/* The pc has its Thumb bit. What is cut short or unknown is an SW_OP_TRAP. */
	void (*decode)(const sw_u8 *code, unsigned size, sw_addr pc,
		       struct sw_instruction *instruction);
	/* Optional. Does the code around a return address show that its frame has no caller? */
	sw_bool (*is_outermost)(const sw_u8 *at, unsigned before, unsigned after);
	/*
	 * Optional. Is this the code that a coroutine's function returns to, which has no END rule?
	 */
	sw_bool (*ends_coroutine)(const sw_u8 *code, unsigned size);
	/*
	 * Optional. Is `at` on the way from a clone system call to a return without a frame? Then
	 * gives the register with the call's number or result, which is 0 only in the new thread;
	 * else SW_NO_REGISTER. There are SW_CODE_WINDOW bytes on each side.
	 */
	unsigned (*clone_result)(const sw_u8 *at);
};

SW_INLINE sw_bool sw_has_link(const struct sw_cpu *cpu)
{
	return SW_LINKED_CPUS && cpu->has_link;
}

SW_INLINE sw_u8 sw_mode_mask(const struct sw_cpu *cpu)
{
	return SW_LINKED_CPUS ? cpu->mode_mask : 0;
}

/* Inside the walk a pc carries its mode. This is the address that it is reported as. */
SW_INLINE sw_addr sw_pc_address(const struct sw_cpu *cpu, sw_addr pc)
{
	return pc & ~(sw_addr)sw_mode_mask(cpu);
}

/* Bit 55 is never part of a signature, and says which half of the address space a pc is in. */
SW_INLINE sw_addr sw_strip_signature(sw_addr pc, sw_addr mask)
{
	return (pc & ~mask) | (-(pc >> 55 & 1) & mask);
}

#endif
