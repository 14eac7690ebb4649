/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "machine.h"

#include <assert.h>
#include <string.h>

#include "testsuite/unit/report.h"
#include "testsuite/unit/unwind/cached_walk.h"

#define HLT 0xf4

struct machine machine;

void reset_machine(void)
{
	memset(&machine, 0, sizeof(machine));
	memset(machine.code, HLT, sizeof(machine.code));
	machine.cpu = *sw_cpu_x86_64();
	machine.function_count = 1; /* so that the bytes before each function can be read */
	machine.registers.known = (1U << SW_RIP) - 1;
	REGISTER(SW_RSP) = HIGH_STACK + STACK_SIZE - 256;
}

struct function *function_at(sw_addr address)
{
	if (address - CODE_START >= sizeof(machine.code))
		return NULL;
	return &machine.functions[(address - CODE_START) / FUNCTION_SIZE];
}

struct sw_rule *rule_at(sw_addr address)
{
	return &function_at(address)->rule;
}

sw_addr add_code(const void *bytes, unsigned size)
{
	sw_addr offset = machine.function_count * FUNCTION_SIZE;

	assert(machine.function_count < FUNCTIONS && size <= FUNCTION_SIZE);
	machine.functions[machine.function_count++].method = SW_METHOD_TABLE;
	memcpy(machine.code + offset, bytes, size);
	return CODE_START + offset;
}

sw_addr write_call(sw_addr address, sw_addr target)
{
	sw_s32 distance = (sw_s32)(target - (address + 5));

	machine.code[address - CODE_START] = 0xe8;
	memcpy(&machine.code[address - CODE_START + 1], &distance, sizeof(distance));
	return address + 5;
}

sw_addr add_caller(unsigned cfa_base, sw_s32 cfa_offset)
{
	sw_addr start = CODE("\x90\x90\x90\x90\x90\x90\x90\x90\xff\xd0"); /* call *%rax */
	struct sw_rule *rule = rule_at(start);

	sw_rule_init(rule, SW_RULE_FRAME);
	rule->cfa.base = (sw_u8)cfa_base;
	rule->cfa.offset = cfa_offset;
	rule->return_address = sw_at_cfa(0, -8);
	return start + 10;
}

sw_addr add_outermost(void)
{
	sw_addr pc = add_caller(SW_RSP, 8);

	sw_rule_init(rule_at(pc), SW_RULE_END);
	return pc;
}

void add_save(sw_addr address, unsigned target, sw_s32 offset)
{
	struct sw_rule *rule = rule_at(address);

	rule->saves[rule->save_count++] = sw_at_cfa(target, offset);
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	(void)walk;
	*stack = (struct sw_range){ address < HIGH_STACK ? LOW_STACK : HIGH_STACK, STACK_SIZE };
	return sw_range_has(*stack, address, 1);
}

static sw_u8 *stack_bytes(sw_addr address, unsigned size)
{
	struct sw_range stack;

	if (!find_stack(NULL, address, &stack) || !sw_range_has(stack, address, size))
		return NULL;
	return (sw_u8 *)machine.stacks[stack.start == HIGH_STACK] + (address - stack.start);
}

sw_addr *word_at(sw_addr address)
{
	return (sw_addr *)stack_bytes(address, 8);
}

sw_addr reserve(unsigned words)
{
	return REGISTER(SW_RSP) -= 8ULL * words;
}

sw_addr push(sw_addr value)
{
	*word_at(reserve(1)) = value;
	return REGISTER(SW_RSP);
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	const sw_u8 *bytes = stack_bytes(address, walk->given.cpu->word_size);

	assert(bytes); /* the core promises to stay inside the stacks */
	machine.reads++;
	*value = 0;
	memcpy(value, bytes, walk->given.cpu->word_size);
	return true;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	const struct function *first = function_at(address),
			      *last = function_at(address + size - 1);
	const sw_u8 *source = stack_bytes(address, size);

	(void)walk;
	machine.reads++;
	if (first && last && !first->unreadable && !last->unreadable)
		source = machine.code + (address - CODE_START);
	if (source)
		memcpy(bytes, source, size);
	return source;
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	const struct function *function = function_at(address);

	(void)walk;
	if (function)
		*code = (struct sw_code){ .keys.range = { CODE_START, sizeof(machine.code) },
					  .flags = function->flags };
	return function;
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct function *function = function_at(site);

	(void)walk;
	machine.rule_lookups++;
	if (function && !machine.find_rule) {
		*rule = function->rule;
		return function->method ? function->method : SW_METHOD_TABLE;
	}
	if (machine.find_rule)
		machine.find_rule(site, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
	return SW_METHOD_TABLE;
}

static sw_bool unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc)
{
	(void)walk;
	for (unsigned i = 0; i < MAX_HOOKS && *pc == TRAMPOLINE; i++)
		if (machine.hooks[i].slot == to->slot)
			*pc = machine.hooks[i].pc;
	return *pc != TRAMPOLINE;
}

void start_walk(struct outcome *outcome, bool cached, bool may_guess)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.unhook = unhook,
						.run_cached = run_cached };

	/* Callers do not clear the walk, so it must not depend on the rest. */
	memset(&outcome->walk, 1, sizeof(outcome->walk));
	outcome->walk.given.ops = &ops;
	outcome->walk.given.cpu = &machine.cpu;
	outcome->walk.given.signature_mask = 0;
	outcome->walk.given.cache = cached ? &machine.cache : NULL;
	outcome->walk.given.may_guess = may_guess;
	outcome->walk.anchor.registers = machine.registers;
	outcome->frames = (struct sw_frames){ .pcs = outcome->pcs, .marks = outcome->marks };
	sw_walk_start(&outcome->walk, 0);
}

void walk_to(struct outcome *outcome, unsigned limit)
{
	walk_frames(&outcome->walk, &outcome->frames, limit);
}

bool same_outcome(const struct outcome *a, const struct outcome *b)
{
	return a->frames.count == b->frames.count &&
	       !memcmp(a->pcs, b->pcs, a->frames.count * sizeof(*a->pcs)) &&
	       !memcmp(a->marks, b->marks, a->frames.count) &&
	       sw_walk_status(&a->walk) == sw_walk_status(&b->walk);
}

static bool is_expected(const struct outcome *outcome, enum sw_stop status,
			const struct frame *callers)
{
	unsigned i = 1;

	while (i < outcome->frames.count && outcome->pcs[i] == callers[i - 1].pc &&
	       outcome->marks[i] == callers[i - 1].mark)
		i++;
	if (i == outcome->frames.count && !callers[i - 1].mark &&
	    outcome->pcs[0] == machine.registers.pc &&
	    outcome->marks[0] == (SW_METHOD_REGISTERS | SW_MARK_EXACT_PC) &&
	    sw_walk_status(&outcome->walk) == status)
		return true;
	for (i = 0; i < outcome->frames.count; i++)
		printf("  %#llx %#x\n", outcome->pcs[i], outcome->marks[i]);
	printf("  %s\n", sw_stop_text(sw_walk_status(&outcome->walk)));
	return false;
}

void check_walk(const char *name, sw_addr pc, bool may_guess, enum sw_stop status,
		const struct frame *callers)
{
	static struct outcome outcome;
	bool passed = true;

	machine.registers.pc = pc;
	memset(&machine.cache, 0, sizeof(machine.cache));
	for (unsigned pass = 0; pass < 3; pass++) {
		start_walk(&outcome, pass > 0, may_guess);
		walk_to(&outcome, MAX_FRAMES);
		passed = passed && is_expected(&outcome, status, callers);
	}
	start_walk(&outcome, true, may_guess);
	for (unsigned limit = 1; limit <= MAX_FRAMES; limit++) {
		walk_to(&outcome, limit);
		if (!outcome.walk.stop)
			sw_walk_registers(&outcome.walk);
	}
	check(name, passed && is_expected(&outcome, status, callers));
}
