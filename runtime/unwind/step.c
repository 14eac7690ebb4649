/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "step.h"

SW_API sw_bool sw_enter_stack(struct sw_walk *walk, sw_addr address)
{
	struct sw_range stack;

	if (sw_range_has(walk->stack, address, walk->given.cpu->word_size))
		return 1;
	if (!walk->given.ops->find_stack(walk, address, &stack) ||
	    !sw_range_has(stack, address, walk->given.cpu->word_size))
		return 0;
	walk->stack = stack;
	return 1;
}

SW_API sw_bool sw_read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	return sw_enter_stack(walk, address) && walk->given.ops->read_stack(walk, address, value);
}

static sw_bool sw_location_is_self_contained(const struct sw_cpu *cpu,
					     const struct sw_location *location)
{
	return (location->kind != SW_LOCATION_AT_REGISTER &&
		location->kind != SW_LOCATION_REGISTER_PLUS) ||
	       location->base == cpu->sp || location->base == cpu->fp;
}

SW_API sw_bool sw_rule_is_self_contained(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	sw_u32 inherited = rule->flags & SW_RULE_FP_ONLY ? 0 : cpu->callee_saved & ~(1U << cpu->fp);

	if ((rule->cfa.base != cpu->sp && rule->cfa.base != cpu->fp) ||
	    rule->cfa.kind == SW_CFA_INDEXED_LOAD ||
	    !sw_location_is_self_contained(cpu, &rule->return_address))
		return 0;
	for (unsigned i = 0; i < rule->save_count; i++) {
		if (!sw_location_is_self_contained(cpu, &rule->saves[i]))
			return 0;
		inherited &= ~(1U << rule->saves[i].target);
	}
	return !inherited;
}

SW_API sw_bool sw_rebase_on_record(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	const struct sw_location *fp = sw_rule_save(rule, cpu->fp);

	if (rule->cfa.base != cpu->sp)
		return 1;
	if (rule->cfa.kind != SW_CFA_REGISTER || !fp || fp->kind != SW_LOCATION_AT_CFA ||
	    fp->offset >= 0 || rule->return_address.kind != SW_LOCATION_AT_CFA ||
	    rule->return_address.offset != fp->offset + cpu->word_size)
		return 0;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = (sw_s32) - (sw_u32)fp->offset;
	return 1;
}

SW_INLINE sw_bool sw_read_with(struct sw_walk *walk, sw_read_stack_fn *read, sw_addr address,
			       sw_addr *value)
{
	return SW_LINKED_CPUS && SW_UNLIKELY(read) ? read(walk, address, value)
						   : sw_read_stack(walk, address, value);
}

/* A goroutine that has stopped keeps its sp, and then its pc. */
static SW_NOINLINE sw_bool sw_read_goroutine(struct sw_walk *walk, const struct sw_cfa *rule,
					     const struct sw_registers *frame, unsigned word,
					     sw_addr *value)
{
	return sw_read_stack(walk, frame->values[rule->base] + 8ULL * rule->index, value) &&
	       sw_read_stack(walk, *value + (sw_addr)rule->offset, value) &&
	       sw_read_stack(walk, *value + rule->argument + 8ULL * word, value);
}

static enum sw_stop sw_find_cfa(struct sw_walk *walk, const struct sw_cfa *rule,
				const struct sw_registers *frame, sw_addr *cfa,
				sw_read_stack_fn *read)
{
	sw_addr mask = walk->given.cpu->address_mask, value;

	if (!((frame->known | walk->anchor.presumed) >> rule->base & 1))
		return SW_STOP_LOST_REGISTER;
	if (rule->kind == SW_CFA_GOROUTINE) {
		if (!sw_read_goroutine(walk, rule, frame, 0, &value))
			return SW_STOP_UNREADABLE;
		*cfa = (value + (sw_addr)rule->addend) & mask;
		return SW_STOP_NONE;
	}
	value = frame->values[rule->base] + (sw_addr)rule->offset;
	if (rule->kind == SW_CFA_INDEXED_LOAD) {
		if (!sw_register_known(frame, rule->index))
			return SW_STOP_LOST_REGISTER;
		value += frame->values[rule->index] * rule->argument;
	}
	if ((rule->kind == SW_CFA_LOAD || rule->kind == SW_CFA_INDEXED_LOAD) &&
	    !sw_read_with(walk, read, value & mask, &value))
		return SW_STOP_UNREADABLE;
	if (rule->kind != SW_CFA_PLT || (frame->pc & 15) >= rule->argument)
		value += (sw_addr)rule->addend;
	*cfa = value & mask;
	return SW_STOP_NONE;
}

/* Any call overwrites the link register, whatever the helper does. */
static sw_bool sw_returns_by_presumed(const struct sw_walk *walk, const struct sw_location *address)
{
	return SW_LINKED_CPUS && address->kind == SW_LOCATION_REGISTER_PLUS && !address->offset &&
	       address->base != walk->given.cpu->return_column &&
	       (walk->anchor.presumed >> address->base & 1);
}

/* *slot becomes the address that the value was read from, or 0. */
static enum sw_stop sw_find_value(struct sw_walk *walk, const struct sw_location *location,
				  const struct sw_registers *frame, sw_addr cfa, sw_addr *value,
				  sw_addr *slot, sw_read_stack_fn *read)
{
	sw_addr base = cfa;

	if (location->kind == SW_LOCATION_UNDEFINED)
		return SW_STOP_LOST_REGISTER;
	if (location->kind == SW_LOCATION_AT_REGISTER ||
	    location->kind == SW_LOCATION_REGISTER_PLUS) {
		if (!sw_register_known(frame, location->base))
			return SW_STOP_LOST_REGISTER;
		base = frame->values[location->base];
	}
	*value = (base + (sw_addr)location->offset) & walk->given.cpu->address_mask;
	*slot = 0;
	if (location->kind == SW_LOCATION_CFA_PLUS || location->kind == SW_LOCATION_REGISTER_PLUS)
		return SW_STOP_NONE;
	*slot = *value;
	return sw_read_with(walk, read, *slot, value) ? SW_STOP_NONE : SW_STOP_UNREADABLE;
}

SW_API enum sw_stop sw_step_reading(struct sw_walk *walk, const struct sw_rule *rule,
				    const struct sw_registers *frame, struct sw_registers *caller,
				    sw_addr *return_slot, sw_read_stack_fn *read)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	sw_u32 kept = rule->flags & SW_RULE_FP_ONLY ? 1U << cpu->fp : cpu->callee_saved;
	sw_addr cfa, value, slot;
	enum sw_stop stop = sw_find_cfa(walk, &rule->cfa, frame, &cfa, read);

	if (!stop && sw_returns_by_presumed(walk, &rule->return_address)) {
		caller->pc = frame->values[rule->return_address.base];
		*return_slot = 0;
	} else if (!stop && rule->return_address.kind == SW_LOCATION_GOROUTINE_PC) {
		*return_slot = 0;
		if (!sw_read_goroutine(walk, &rule->cfa, frame, 1, &caller->pc))
			stop = SW_STOP_UNREADABLE;
	} else if (!stop) {
		stop = sw_find_value(walk, &rule->return_address, frame, cfa, &caller->pc,
				     return_slot, read);
	}
	if (stop)
		return stop;

	caller->known = frame->known & kept;
	walk->anchor.presumed = rule->flags || rule->save_count ? 0 : frame->known & ~kept;
	for (sw_u32 left = caller->known | walk->anchor.presumed; left; left &= left - 1)
		caller->values[__builtin_ctz(left)] = frame->values[__builtin_ctz(left)];
	sw_register_set(caller, cpu->sp, cfa);
	for (unsigned i = 0; i < rule->save_count; i++) {
		const struct sw_location *save = &rule->saves[i];

		/* Losing a register matters only if a later rule asks for it, as all do for sp. */
		stop = sw_find_value(walk, save, frame, cfa, &value, &slot, read);
		if (!stop)
			sw_register_set(caller, save->target, value);
		else if (save->target == cpu->sp)
			return stop;
		else
			caller->known &= ~(1U << save->target);
	}
	if (rule->flags & SW_RULE_INTERRUPT)
		sw_take_mode(cpu, caller);
	else
		caller->pc = sw_unsigned_pc(walk, caller->pc);
	return SW_STOP_NONE;
}
