/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What no process under qemu-user shows: kernel addresses, frame records, probes, and junk. */
#include <string.h>

#include "../report.h"
#include "runtime/unwind/cpu/aarch64/descriptor.h"
#include "runtime/unwind/cpu/arm/descriptor.h"
#include "testsuite/unit/unwind/cached_walk.h"

#define FUNCTIONS 8
#define FUNCTION_WORDS 16
#define FUNCTION_SIZE (4ULL * FUNCTION_WORDS)
#define STACK_SIZE 1024ULL
#define MAX_FRAMES 64
#define JUNK_ROUNDS 20000

#define A64_BLR 0xd63f0020
#define A64_RET 0xd65f03c0
#define A64_KPROBE 0xd4200080
#define A64_PUSH_RECORD 0xa9bf7bfd
#define A64_SET_FP 0x910003fd
#define ARM_BLX 0xe12fff33
#define ARM_PUSH_R4_LR 0xe92d4010
#define ARM_PUSH_LR 0xe52de004
#define ARM_UPROBE 0xe7f001f9

/* One rule covers each function. The first stack lies below the second, with a gap between. */
static struct {
	sw_addr code_start, stack_start;
	unsigned code_flags;
	bool hides_code;
	sw_u32 code[FUNCTIONS][FUNCTION_WORDS];
	struct sw_rule rules[FUNCTIONS];
	sw_u8 stacks[3 * STACK_SIZE];
	struct sw_rule_cache cache;
	unsigned long lookups;
	struct sw_walk walk;
	struct sw_registers registers;
	sw_addr pcs[MAX_FRAMES];
	sw_u8 marks[MAX_FRAMES];
	struct sw_frames frames;
} world;

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	sw_addr number = (address - world.stack_start) / STACK_SIZE;

	(void)walk;
	*stack = (struct sw_range){ world.stack_start + number * STACK_SIZE, STACK_SIZE };
	return number == 0 || number == 2;
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	*value = 0;
	return memcpy(value, &world.stacks[address - world.stack_start],
		      walk->given.cpu->word_size);
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	(void)walk;
	*code = (struct sw_code){ { { world.code_start, sizeof(world.code) },
				    SW_KEY_LIMIT / 2 - world.code_start },
				  world.code_flags };
	return sw_range_has(code->keys.range, address, 1);
}

/* Zeroes surround the code. */
static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	(void)walk;
	for (sw_addr i = 0, offset = address - world.code_start; i < size; i++, offset++)
		((sw_u8 *)bytes)[i] =
			offset < sizeof(world.code) ? ((sw_u8 *)world.code)[offset] : 0;
	return !world.hides_code;
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	sw_addr number = (site - world.code_start) / FUNCTION_SIZE;

	(void)walk;
	world.lookups++;
	sw_rule_init(rule, SW_RULE_NONE);
	if (number < FUNCTIONS)
		*rule = world.rules[number];
	return rule->flags & SW_RULE_CFA_BOUND ? SW_METHOD_FRAME_RECORD : SW_METHOD_TABLE;
}

static sw_addr place(unsigned function, unsigned instruction)
{
	return world.code_start + function * FUNCTION_SIZE + 4ULL * instruction;
}

/* Every function has a call as its fifth instruction, and the last is the outermost. */
#define AFTER_CALL(function) place(function, 5)
#define OUTERMOST (FUNCTIONS - 1)

static sw_addr on_stack(sw_addr offset)
{
	return world.stack_start + offset;
}

static void store(sw_addr offset, sw_addr value)
{
	memcpy(&world.stacks[offset], &value, world.walk.given.cpu->word_size);
}

static void reset(const struct sw_cpu *cpu, sw_addr base)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.run_cached = run_cached };

	memset(&world, 0, sizeof(world));
	world.code_start = base + 0x10000;
	world.stack_start = base + 0x80000;
	world.walk =
		(struct sw_walk){ .given = { .ops = &ops, .cpu = cpu, .cache = &world.cache } };
	for (unsigned i = 0; i < FUNCTIONS; i++)
		world.code[i][4] = cpu->word_size == 8 ? A64_BLR : ARM_BLX;
	world.rules[OUTERMOST].kind = SW_RULE_END;
	world.registers.known = (sw_u32)((1ULL << cpu->value_count) - 1);
	world.registers.values[cpu->sp] = on_stack(0);
}

/* A frame of this size, with the return address and just below it fp at `offset` from the CFA. */
static void set_rule(unsigned function, sw_s32 size, sw_s32 offset, unsigned flags)
{
	const struct sw_cpu *cpu = world.walk.given.cpu;
	struct sw_rule *rule = &world.rules[function];

	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = (sw_u8)flags;
	rule->cfa = (struct sw_cfa){ .base = cpu->sp, .offset = size };
	rule->return_address = sw_at_cfa(0, offset + cpu->word_size);
	rule->saves[rule->save_count++] = sw_at_cfa(cpu->fp, offset);
}

static enum sw_stop walk_from(sw_addr pc, bool may_guess)
{
	world.walk.anchor.registers = world.registers;
	world.walk.anchor.registers.pc = pc;
	world.walk.given.may_guess = may_guess;
	world.frames = (struct sw_frames){ .pcs = world.pcs, .marks = world.marks };
	sw_walk_start(&world.walk, 0);
	walk_frames(&world.walk, &world.frames, MAX_FRAMES);
	return sw_walk_status(&world.walk);
}

/* Are the frames after the first in these functions, whose numbers are the digits? */
static bool callers_are(const char *functions)
{
	for (unsigned i = 1; i < world.frames.count; i++, functions++)
		if (!*functions || world.pcs[i] != AFTER_CALL((unsigned)(*functions - '0')))
			return false;
	return !*functions;
}

static bool walks_whole(sw_addr pc, const char *functions)
{
	return walk_from(pc, false) == SW_STOP_COMPLETE && callers_are(functions);
}

static bool is_only_guessed(sw_addr pc, const char *functions)
{
	return walk_from(pc, false) != SW_STOP_COMPLETE &&
	       walk_from(pc, true) != SW_STOP_COMPLETE && callers_are(functions) &&
	       (world.marks[world.frames.count - 1] & SW_MARK_INEXACT);
}

static void check_signatures(const char *name, sw_addr base, unsigned bits)
{
	const sw_addr signature = 0x5a25a5a5a5a5a5a5ULL >> bits << bits;
	bool is_whole;

	reset(sw_cpu_aarch64(), base);
	world.walk.given.signature_mask = bits == 48 ? 0 : ~0ULL << bits;
	for (unsigned i = 0; i < OUTERMOST; i++) {
		set_rule(i, 32, -32, SW_RULE_SIGNED_RETURN);
		store(32 * i + 8, AFTER_CALL(i + 1) ^ signature);
	}
	is_whole = walks_whole(place(0, 4), "1234567");
	world.lookups = 0;
	/* The first frame, its call and the outermost are never cached. */
	check(name, is_whole && walks_whole(place(0, 4), "1234567") && world.lookups <= 3);
}

static void check_records(void)
{
	const sw_addr high = 2 * STACK_SIZE;
	const struct sw_cpu *cpu = sw_cpu_aarch64();

	/* Records lie low in their frames. The third is on the lower stack, as after an interrupt.
	 */
	reset(cpu, 0xffff800000000000);
	world.code_flags = SW_CODE_TRUSTED;
	for (unsigned i = 0; i < 3; i++)
		cpu->frame_record_rule(cpu, &world.rules[i]);
	set_rule(3, 96, -80, 0);
	set_rule(4, 48, -16, 0);
	world.registers.values[cpu->sp] = world.registers.values[cpu->fp] = on_stack(high);
	store(high, on_stack(high + 64));
	store(high + 8, AFTER_CALL(1));
	store(high + 64, on_stack(0));
	store(high + 72, AFTER_CALL(2));
	store(0, on_stack(128));
	store(8, AFTER_CALL(3));
	store(136, AFTER_CALL(4));
	store(128 + 80 + 40, AFTER_CALL(OUTERMOST));
	check("records, a change of stack, and then rules that need sp",
	      walks_whole(place(0, 4), "12347"));
	check("the same from the cache", walks_whole(place(0, 4), "12347"));
	world.code_flags = 0;
	check("outside the kernel the rules after a record are guesses",
	      is_only_guessed(place(0, 4), "12347"));
	world.code_flags = SW_CODE_TRUSTED;

	cpu->frame_record_rule(cpu, &world.rules[5]);
	world.registers.values[SW_X30] = AFTER_CALL(0);
	memcpy(&world.code[5][2], (sw_u32[]){ A64_PUSH_RECORD, A64_SET_FP }, 8);
	world.code[5][6] = A64_RET;
	check("before a function has made its record", walks_whole(place(5, 2), "012347"));
	check("after it has given it up", walks_whole(place(5, 6), "012347"));
	world.code[5][2] = A64_KPROBE;
	check("under a breakpoint a record is a guess",
	      walk_from(place(5, 2), false) == SW_STOP_NO_DATA);
	world.registers.values[1] = place(5, 2);
	check("unless the last call went there", walks_whole(place(5, 2), "012347"));
	world.rules[3].save_count = 0;
	check("a rule that needs sp and has no record stops",
	      walk_from(place(5, 6), false) == SW_STOP_LOST_REGISTER && callers_are("0123"));
}

static void check_arm_entries(void)
{
	reset(sw_cpu_arm(), 0);
	set_rule(0, 8, -8, SW_RULE_AT_CALLS);
	set_rule(1, 16, -8, SW_RULE_AT_CALLS);
	memcpy(&world.code[0][1], (sw_u32[]){ ARM_PUSH_R4_LR, ARM_PUSH_LR, 0xeb000100 }, 12);
	world.registers.values[SW_ARM_SP] = on_stack(16);
	world.registers.values[SW_ARM_LR] = AFTER_CALL(1);
	store(20, AFTER_CALL(2)); /* what the rule would find */
	store(28, AFTER_CALL(OUTERMOST));
	check("the entry of a function that calls mcount", walks_whole(place(0, 1), "17"));
	world.code[0][1] = ARM_UPROBE;
	check("a probe hides the prologue",
	      walk_from(place(0, 1), false) == SW_STOP_NO_DATA && callers_are(""));
	world.code[1][4] = 0xeb000000 | ((sw_u32)(place(0, 1) - place(1, 6)) >> 2 & 0xffffff);
	check("but a direct call shows the entry", walks_whole(place(0, 1), "17"));
	world.registers.known &= ~(1U << SW_ARM_LR);
	check("without lr it asks for more registers",
	      walk_from(place(0, 1), false) == SW_STOP_LOST_REGISTER);

	world.registers.known |= 1U << SW_ARM_LR;
	world.registers.values[SW_ARM_SP] = on_stack(12);
	check("on the call of mcount the rule is not believed",
	      walk_from(place(0, 3), false) == SW_STOP_NO_DATA);
}

/* Each layout of doc/arm.md, in code that cannot be read. The Thumb one is in function 3. */
static void check_arm_records(void)
{
	reset(sw_cpu_arm(), 0);
	world.hides_code = true;
	world.registers.values[SW_ARM_R11] = on_stack(28);
	world.registers.values[SW_R7] = on_stack(160);
	store(16, on_stack(64)); /* APCS */
	store(24, AFTER_CALL(1));
	store(60, on_stack(100)); /* gcc */
	store(64, AFTER_CALL(2));
	store(100, on_stack(200)); /* clang */
	store(104, AFTER_CALL(3) | SW_THUMB);
	store(164, AFTER_CALL(4));
	store(200, AFTER_CALL(OUTERMOST));
	check("every layout of frame record in one stack", is_only_guessed(place(0, 4), "12347"));
	check("and each is found by its frame pointer",
	      !memcmp(world.marks + 1,
		      memset((sw_u8[5]){ 0 }, SW_METHOD_FRAME_POINTER | SW_MARK_INEXACT, 5), 5));
}

static sw_addr junk_word(uint64_t *seed)
{
	uint64_t choice = next_random(seed), value = next_random(seed);

	if (choice % 3 == 0)
		return AFTER_CALL(value % FUNCTIONS) |
		       (choice >> 8 & world.walk.given.cpu->mode_mask);
	return choice % 3 == 1 ? on_stack(value % sizeof(world.stacks) & ~7ULL)
			       : value & world.walk.given.cpu->address_mask;
}

/* The sanitizers watch the reads. */
static void check_junk(const char *name, const struct sw_cpu *cpu)
{
	unsigned long frames = 0, overworked = 0;
	uint64_t seed = 6;

	for (unsigned round = 0; round < JUNK_ROUNDS; round++) {
		if (round % 16 == 0) {
			reset(cpu, 0);
			for (unsigned i = 0; i < FUNCTIONS * FUNCTION_WORDS; i++)
				if (i % FUNCTION_WORDS != 4)
					world.code[i / FUNCTION_WORDS][i % FUNCTION_WORDS] =
						(sw_u32)next_random(&seed);
			for (unsigned i = 0; i < sizeof(world.stacks); i += cpu->word_size)
				store(i, junk_word(&seed));
			set_rule(0, 32, -16, SW_RULE_AT_CALLS);
			cpu->frame_record_rule(cpu, &world.rules[1]);
		}
		for (unsigned i = 0; i < cpu->register_count; i++)
			sw_register_set(&world.registers, i, junk_word(&seed));
		walk_from(world.code_start + next_random(&seed) % (sizeof(world.code) / 2) * 2,
			  true);
		frames += world.frames.count;
		overworked += world.walk.scratch.work > SW_MAX_GUESS_WORK ||
			      world.walk.descents > SW_MAX_DESCENTS + 1;
	}
	printf("%lu frames in %d walks\n", frames, JUNK_ROUNDS);
	check(name, frames > JUNK_ROUNDS * 5UL / 4 && !overworked);
}

int main(void)
{
	check_signatures("signed user addresses", 0x7f00000000, 48);
	check_signatures("signed user addresses of 39 bits", 0x7f00000000, 39);
	check_signatures("signed kernel addresses of 39 bits", 0xffffffc000000000, 39);
	check_signatures("signed kernel addresses of 48 bits", 0xffff800000000000, 48);
	check_signatures("signed kernel addresses of 52 bits", 0xfff0000000000000, 52);
	check_records();
	check_arm_entries();
	check_arm_records();
	check_junk("junk for code, stack and registers on aarch64", sw_cpu_aarch64());
	check_junk("junk for code, stack and registers on arm32", sw_cpu_arm());
	return 0;
}
