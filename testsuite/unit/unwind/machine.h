/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A made-up x86_64 process: functions, rules and two stacks, built by hand. */
#ifndef TEST_MACHINE_H
#define TEST_MACHINE_H

#include <stdbool.h>

#include "runtime/unwind/cpu/x86/descriptor.h"
#include "runtime/unwind/walk.h"

#define CODE_START 0x400000ULL
#define FUNCTION_SIZE 128ULL
#define FUNCTIONS 64
#define STACK_WORDS 8192
#define STACK_SIZE (STACK_WORDS * 8ULL)
#define LOW_STACK 0x10000000ULL
#define HIGH_STACK 0x7fff0000ULL
#define TRAMPOLINE 0x7000000ULL
#define MAX_HOOKS 4
#define MAX_FRAMES 256

/* One rule covers all of a function. */
struct function {
	struct sw_rule rule;
	enum sw_method method;
	unsigned flags;
	bool unreadable;
};

extern struct machine {
	struct sw_cpu cpu;
	struct sw_registers registers;
	struct function functions[FUNCTIONS];
	unsigned function_count;
	sw_u8 code[FUNCTIONS * FUNCTION_SIZE];
	sw_addr stacks[2][STACK_WORDS];
	struct {
		sw_addr slot, pc;
	} hooks[MAX_HOOKS];
	/* If set, it gives the rules in place of `functions`. */
	void (*find_rule)(sw_addr site, struct sw_rule *rule);
	struct sw_rule_cache cache;
	unsigned long rule_lookups, reads;
} machine;

struct outcome {
	struct sw_walk walk;
	sw_addr pcs[MAX_FRAMES];
	sw_u8 marks[MAX_FRAMES];
	struct sw_frames frames;
};

struct frame {
	sw_addr pc;
	unsigned mark;
};

/* Empties the machine, and puts sp near the top of the high stack, aligned as before a call. */
void reset_machine(void);

/* Adds a function with no rule, and returns its address. The rest of its bytes are `hlt`. */
sw_addr add_code(const void *bytes, unsigned size);
#define CODE(literal) add_code(literal, sizeof(literal) - 1)
struct function *function_at(sw_addr address);
/* Writes a direct call, and returns the address after it. */
sw_addr write_call(sw_addr address, sw_addr target);

/* These add a function that makes an indirect call, and return the address after that. */
sw_addr add_caller(unsigned cfa_base, sw_s32 cfa_offset);
sw_addr add_outermost(void);
struct sw_rule *rule_at(sw_addr address);
void add_save(sw_addr address, unsigned target, sw_s32 offset);

sw_addr *word_at(sw_addr address);
/* These return the new sp. */
sw_addr push(sw_addr value);
sw_addr reserve(unsigned words);
#define REGISTER(number) (machine.registers.values[number])

void start_walk(struct outcome *outcome, bool cached, bool may_guess);
void walk_to(struct outcome *outcome, unsigned limit);
bool same_outcome(const struct outcome *a, const struct outcome *b);

/*
 * Walks from `pc` without a cache, with a cold one, with a warm one, and a frame at a time asking
 * for the registers. Passes if each gives this status and these frames after the first.
 */
void check_walk(const char *name, sw_addr pc, bool may_guess, enum sw_stop status,
		const struct frame *callers);
#define CALLERS(...) ((const struct frame[]){ __VA_ARGS__, { 0, 0 } })
#define NO_CALLERS ((const struct frame[]){ { 0, 0 } })

#endif
