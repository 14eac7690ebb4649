/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * On ARM a call leaves its return address in a link register, and the function saves it later or
 * never. Unwind tables often leave out the prologue and epilogue where that happens. So the
 * emulator has two uses here: to settle, which is to prove the caller of an interrupted frame, and
 * to guess where there is no rule. The contract is that of guess.h. Internal to the core.
 */
#ifndef SW_UNWIND_GUESS_LINKED_H
#define SW_UNWIND_GUESS_LINKED_H

#include "../walk_state.h"

#define SW_MAX_STEPS_TO_CALL 512 /* on all paths together */
#define SW_MAX_PATHS 12

/*
 * For an exact pc: follows the code to its first call, where the rule holds, or to its return.
 * Success is a proof, and leaves in walk->frame.rule the rule that finished the step.
 */
SW_API sw_bool sw_settle_caller(struct sw_walk *walk, struct sw_registers *caller,
				sw_addr *return_slot);

/* Also sets walk->frame.sp_is_bound for the caller. */
SW_API sw_bool sw_guess_linked_caller(struct sw_walk *walk, struct sw_registers *caller,
				      sw_addr *return_slot, enum sw_method *method);

/* Where the call in front of the link register's address went, by the registers as they are now. */
SW_API sw_bool sw_link_call_target(struct sw_walk *walk, sw_addr *target);

/*
 * Works out the current frame's rule from the prologue that starts at `start`, into
 * walk->frame.rule. With `by_fp` it is based on the frame pointer, and fails if the prologue sets
 * up none.
 */
SW_API sw_bool sw_prologue_rule(struct sw_walk *walk, sw_addr start, sw_bool by_fp,
				struct sw_registers *scratch);

/* Searches backwards from `before`, to `limit`, for a store of the link register. 0 if none. */
SW_API sw_addr sw_find_link_save(struct sw_walk *walk, sw_addr before, sw_addr limit);

/* The first instruction that moves sp in the prologue which has this store. */
SW_API sw_addr sw_prologue_start(struct sw_walk *walk, sw_addr link_save);

/* Instructions start on multiples of this. */
SW_INLINE unsigned sw_code_unit(const struct sw_cpu *cpu, sw_addr pc)
{
	return pc & cpu->mode_mask ? 2 : 4;
}

#endif
