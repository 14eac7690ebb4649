/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* All that the walk knows of a CPU. A 32-bit task on a 64-bit kernel uses another descriptor. */
#ifndef SW_CPU_H
#define SW_CPU_H

#include "instruction.h"
#include "rule.h"

/* The longest stretch of code that the descriptors look at, before or after an address. */
#define SW_CODE_WINDOW 16

struct sw_cpu {
	const char *name;
	const char *const *register_names;
	sw_addr address_mask;
	sw_addr signature_mask; /* the bits of a signed return address that are no address */
	sw_u32 callee_saved;	/* a bit for each register */
	sw_u16 elf_machine;
	sw_u8 word_size;
	sw_u8 register_count;
	sw_u8 sp;
	sw_u8 fp;
	sw_u8 return_column;	   /* where DWARF describes the return address */
	sw_u8 call_alignment_mask; /* sp's bits that are clear before a call that pushes; or 0 */

	/* The rule on a function's first instruction. */
	void (*entry_rule)(const struct sw_cpu *cpu, struct sw_rule *rule);
	/* The rule of a function that has set up its frame pointer. */
	void (*frame_record_rule)(const struct sw_cpu *cpu, struct sw_rule *rule);
	/* Do the `size` bytes before `end` finish with a call instruction? */
	sw_bool (*ends_in_call)(const sw_u8 *end, unsigned size);
	/* Might a probe's breakpoint have replaced the start of such a call? */
	sw_bool (*ends_in_probed_call)(const sw_u8 *end, unsigned size);
	/* If `code` starts a sigreturn call, gives the rule for the kernel's signal frame. */
	sw_bool (*sigreturn_rule)(const sw_u8 *code, unsigned size, struct sw_rule *rule);
	/*
	 * Optional, for a CPU whose calls push their return address; with it the fallback checks
	 * its guesses against the code. What is cut short or unknown is an SW_OP_TRAP of length 0.
	 */
	void (*decode)(const struct sw_cpu *cpu, const sw_u8 *code, unsigned size, sw_addr pc,
		       struct sw_instruction *instruction);
};

/* Null for a CPU that has no descriptor. */
SW_API const struct sw_cpu *sw_cpu_for_machine(unsigned elf_machine);

#endif
