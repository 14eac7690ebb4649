/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A call site is the code just before a return address. A real return address follows a call
 * instruction, so reading that code tells it from most other words on a stack. Decoding the call
 * may also show which function it went to. Internal to the core.
 */
#ifndef SW_CALL_SITE_H
#define SW_CALL_SITE_H

#include "walk_state.h"

#define SW_SMALLEST_PAGE 4096

/* The code that ends at `end`: fewer than SW_CODE_WINDOW bytes if the page before is unreadable. */
struct sw_call_site {
	sw_addr end;
	unsigned size;
	sw_u8 mode;
	sw_u8 code[SW_CODE_WINDOW];
};

SW_API sw_bool sw_read_call_site(struct sw_walk *walk, sw_addr end, struct sw_call_site *site);

SW_INLINE sw_bool sw_is_call(const struct sw_cpu *cpu, const struct sw_call_site *site)
{
	return cpu->ends_in_call(site->code + site->size, site->size, site->mode);
}

/* Reads as many as it can of `size` bytes, at most a page, and returns how many. */
SW_API unsigned sw_read_code(struct sw_walk *walk, sw_addr address, sw_u8 *code, unsigned size);

/* An operand before any load. False if it needs a register that is unknown. */
SW_API sw_bool sw_operand_sum(const struct sw_cpu *cpu, const struct sw_instruction *instruction,
			      const struct sw_registers *registers, sw_addr *sum);

/* Where a call or jump goes. With null for the registers, only if the code alone says so. */
SW_API sw_bool sw_destination(struct sw_walk *walk, const struct sw_instruction *instruction,
			      const struct sw_registers *registers, sw_addr *destination);

/* Where the call went, if the code alone says so. */
SW_API sw_bool sw_call_target(struct sw_walk *walk, const struct sw_call_site *site,
			      sw_addr *target);

/* On x86, bytes of other instructions may look like a direct call, but hardly one to code. */
SW_API sw_bool sw_may_call_code(struct sw_walk *walk, const struct sw_call_site *site,
				struct sw_range known_code);

/* Do the anchor's registers show that this call has just gone to walk->frame.pc? */
SW_API sw_bool sw_call_came_here(struct sw_walk *walk, const struct sw_call_site *site);

/* Is this where the ABI has a call leave its return address? Compilers may do otherwise. */
SW_INLINE sw_bool sw_slot_is_aligned(const struct sw_cpu *cpu, sw_addr slot)
{
	return !((slot + cpu->word_size) & cpu->call_alignment_mask);
}

#endif
