/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The general step applies any rule to the registers of a frame, and gives those of its caller. It
 * tracks every register and reads only memory that lies on a stack. Most frames take the faster
 * step of cached_step.h instead. Internal to the core.
 */
#ifndef SW_STEP_H
#define SW_STEP_H

#include "walk_state.h"

/* Makes walk->stack the stack that holds the word at an address, if any does. */
SW_API sw_bool sw_enter_stack(struct sw_walk *walk, sw_addr address);

/* Reads a word, if it lies on a stack; walk->stack becomes that stack. */
SW_API sw_bool sw_read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value);

/* Does the rule use only sp and fp, and replace every other register or lose it? */
SW_API sw_bool sw_rule_is_self_contained(const struct sw_cpu *cpu, const struct sw_rule *rule);

/* After a frame record, which leaves sp unknown: bases the rule on the record that fp points at. */
SW_API sw_bool sw_rebase_on_record(const struct sw_cpu *cpu, struct sw_rule *rule);

typedef sw_bool sw_read_stack_fn(struct sw_walk *walk, sw_addr address, sw_addr *value);

/* As sw_step, with `read` in place of sw_read_stack unless it is null. */
SW_API enum sw_stop sw_step_reading(struct sw_walk *walk, const struct sw_rule *rule,
				    const struct sw_registers *frame, struct sw_registers *caller,
				    sw_addr *return_slot, sw_read_stack_fn *read);

/*
 * Applies an SW_RULE_FRAME to `frame`, giving its caller and the address that the caller's pc was
 * read from (0 if it was in a register). Returns SW_STOP_NONE, or why it could not.
 */
SW_INLINE enum sw_stop sw_step(struct sw_walk *walk, const struct sw_rule *rule,
			       const struct sw_registers *frame, struct sw_registers *caller,
			       sw_addr *return_slot)
{
	return sw_step_reading(walk, rule, frame, caller, return_slot, SW_NULL);
}

#endif
