/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The walk, with guessing, on any CPU. The input is a CPU, flags, the fields of `struct target`,
 * the registers, two stacks, the code, and a table, which serves if the verifier accepts it.
 * Addresses are small, so that a mutation often makes one that leads somewhere.
 */
#include "fuzz.h"

#include "testsuite/unit/unwind/cached_walk.h"

#include <stdbool.h>
#include <string.h>

#define HIGH_STACK 0xf000
#define LOW_STACK 0xe000
#define MAX_STACK_SIZE 0x1000
#define TOP_OF_MEMORY (-(sw_addr)(HIGH_STACK + MAX_STACK_SIZE))
#define FRAMES_AT_ONCE 16

enum flag {
	CACHED = 1,
	FROM_RETURN = 2,
	FROM_ORC = 4,
	AT_TOP = 8, /* every address is moved up, so that sums wrap */
	CODE_UNREADABLE = 16,
	ASKS_REGISTERS = 32,
	GUESSES_LATE = 64,
	IN_V8 = 128
};

struct memory {
	sw_addr start;
	struct input contents;
};

struct target {
	struct sw_walk walk;
	unsigned flags;
	unsigned code_flags;
	sw_addr bias;
	sw_addr trampoline, hooked_return;
	struct memory stacks[2], code;
	struct sw_table table;
	bool has_table;
};

static struct target *target_of(struct sw_walk *walk)
{
	return (struct target *)walk;
}

static struct sw_range range_of(const struct memory *memory)
{
	return (struct sw_range){ memory->start, memory->contents.size };
}

static bool read_memory(const struct memory *memory, sw_addr address, void *bytes, unsigned size)
{
	if (!sw_range_has(range_of(memory), address, size))
		return false;
	memcpy(bytes, memory->contents.bytes + (address - memory->start), size);
	return true;
}

static bool read_either_stack(const struct target *target, sw_addr address, void *bytes,
			      unsigned size)
{
	return read_memory(&target->stacks[0], address, bytes, size) ||
	       read_memory(&target->stacks[1], address, bytes, size);
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	for (unsigned i = 0; i < 2; i++) {
		if (sw_range_has(range_of(&target_of(walk)->stacks[i]), address, 1)) {
			*stack = range_of(&target_of(walk)->stacks[i]);
			return true;
		}
	}
	return false;
}

/* In a process this is a plain load, so the walk must have checked the address. */
static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	*value = 0;
	assert(read_either_stack(target_of(walk), address, value, walk->given.cpu->word_size));
	*value = (*value + target_of(walk)->bias) & walk->given.cpu->address_mask;
	return true;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	const struct target *target = target_of(walk);

	return !(target->flags & CODE_UNREADABLE) &&
	       (read_memory(&target->code, address, bytes, size) ||
		read_either_stack(target, address, bytes, size));
}

/* The flags hold for the upper half of the code. */
static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	const struct target *target = target_of(walk);
	struct sw_range whole = range_of(&target->code), half = { whole.start, whole.size / 2 };

	if (!sw_range_has(whole, address, 1))
		return false;
	*code = (struct sw_code){ .keys.range = half, .keys.bias = SW_KEY_LIMIT / 2 - whole.start };
	if (!sw_range_has(half, address, 1)) {
		code->keys.range =
			(struct sw_range){ half.start + half.size, whole.size - half.size };
		code->flags = target->code_flags;
	}
	return true;
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct target *target = target_of(walk);
	const struct sw_span *span =
		target->has_table ? sw_table_span_at(&target->table, site - target->bias) : NULL;

	if (span)
		sw_table_rule(&target->table, span, site - target->bias - span->address, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
	return target->flags & FROM_ORC ? SW_METHOD_ORC : SW_METHOD_TABLE;
}

static enum sw_maker find_maker(struct sw_walk *walk, sw_addr site)
{
	if (!(target_of(walk)->flags & IN_V8))
		return SW_MAKER_OTHER;
	return site & 0x100 ? SW_MAKER_V8 : site & 0x200 ? SW_MAKER_OTHER : SW_MAKER_JIT;
}

static sw_bool unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc)
{
	const struct target *target = target_of(walk);

	(void)to;
	if (*pc != target->trampoline)
		return true;
	*pc = target->hooked_return;
	return *pc != target->bias;
}

static sw_addr take_address(struct input *input, const struct target *target)
{
	return take_number(input, 2) + target->bias;
}

static struct memory take_stack(struct input *input, sw_addr end)
{
	struct input contents = take_bytes(input, take_number(input, 2) % MAX_STACK_SIZE);

	return (struct memory){ end - contents.size, contents };
}

static void take_target(struct input *input, struct target *target)
{
	const struct sw_cpu *cpu = target->walk.given.cpu = take_cpu(input);
	struct sw_registers *registers = &target->walk.anchor.registers;

	target->flags = (unsigned)take_number(input, 1);
	target->code_flags = take_number(input, 1) % (2ULL * SW_CODE_OTHER_SIDE);
	target->bias = target->flags & AT_TOP ? TOP_OF_MEMORY & cpu->address_mask : 0;
	target->trampoline = take_address(input, target);
	target->hooked_return = take_address(input, target);
	target->code.start = take_address(input, target);
	registers->pc = take_address(input, target);
	registers->known = (sw_u32)(take_number(input, 4) & ((1ULL << cpu->register_count) - 1)) |
			   1U << cpu->sp;
	for (unsigned i = 0; i < SW_MAX_REGISTERS; i++)
		registers->values[i] = take_address(input, target);
	target->stacks[0] = take_stack(input, target->bias + LOW_STACK + MAX_STACK_SIZE);
	target->stacks[1] = take_stack(input, target->bias + HIGH_STACK + MAX_STACK_SIZE);
	target->code.contents = take_bytes(input, take_number(input, 2));
}

static void check_frame(const struct target *target, sw_addr pc, unsigned mark, bool *guessed)
{
	assert((mark & SW_MARK_METHOD) < SW_METHOD_COUNT);
	*guessed |= (mark & SW_MARK_METHOD) >= SW_METHOD_FRAME_POINTER;
	assert(!*guessed || (mark & SW_MARK_INEXACT));
	if (target->has_table)
		look_up(&target->table, sw_frame_site(pc, mark) - target->bias);
}

/* With no limit on its depth, the walk must end: between two descents, it only climbs. */
static void walk_to_end(struct target target)
{
	size_t stack_bytes = target.stacks[0].contents.size + target.stacks[1].contents.size;
	size_t count = 0, most = (SW_MAX_DESCENTS + 1) * (stack_bytes + 2);
	struct sw_walk *walk = &target.walk;
	sw_addr pcs[FRAMES_AT_ONCE];
	sw_u8 marks[FRAMES_AT_ONCE];
	struct sw_frames frames = { .pcs = pcs, .marks = marks };
	bool guessed = false, may_go_on;

	walk->given.may_guess = !(target.flags & GUESSES_LATE);
	sw_walk_start(walk, target.flags & FROM_RETURN ? 1 : 0);
	do {
		frames.count = 0;
		walk_frames(walk, &frames, FRAMES_AT_ONCE);
		for (unsigned i = 0; i < frames.count; i++)
			check_frame(&target, pcs[i], marks[i], &guessed);
		count += frames.count;
		assert(count <= most);
		if (target.flags & ASKS_REGISTERS)
			sw_walk_registers(walk);
		may_go_on = frames.count == FRAMES_AT_ONCE || !walk->given.may_guess;
		walk->given.may_guess = true;
	} while (may_go_on);
	assert(walk->stop && walk->stop < SW_STOP_COUNT);
	assert(!guessed || sw_walk_status(walk) != SW_STOP_COMPLETE);
}

void fuzz(struct input input)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.unhook = unhook,
						.find_maker = find_maker,
						.run_cached = run_cached };
	struct target target = { .walk.given.ops = &ops };
	static struct sw_rule_cache cache;
	struct input table;

	take_target(&input, &target);
	table = take_bytes(&input, input.size);
	target.has_table = !sw_table_init(&target.table, table.bytes, table.size) &&
			   target.table.cpu == target.walk.given.cpu;
	if (target.flags & CACHED) {
		memset(&cache, 0, sizeof(cache));
		target.walk.given.cache = &cache;
		walk_to_end(target);
	}
	walk_to_end(target);
	drop(table);
	drop(target.stacks[0].contents);
	drop(target.stacks[1].contents);
	drop(target.code.contents);
}
