/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Rules for an exact pc in ftrace's entry code, on a kernel with frame pointers. It is called
 * before a function has its frame. A step that returned there as to any caller would miss that
 * function's own caller, so each rule gives it an exact pc, or passes through the records that
 * ftrace makes up.
 */
#include "../../kernel/code.h"
#include "../../walker.h"

#define SW_MAX_ENTRY_STEPS 64

static struct sw_range sw_ftrace_entry_code;
static unsigned long sw_ftrace_regs_caller;

/* Offsets are from the sp at which the run began. */
struct sw_straight_run {
	unsigned long pc;
	int sp, fp_slot;
	bool has_fp_slot;
};

/* ftrace makes up two frame records, and the inner one has a copy of the return address. */
static bool sw_is_made_up_record(unsigned long fp)
{
	enum { CALLER_FP, RETURN_ADDRESS, OUTER_RECORD, ORIGINAL = 4, WORDS = 7 };
	unsigned long words[WORDS];

	if (copy_from_kernel_nofault(words, SW_POINTER(fp), sizeof(words)) ||
	    words[CALLER_FP] != fp + OUTER_RECORD * sizeof(long))
		return false;
	for (unsigned i = ORIGINAL; i < WORDS; i++)
		if (words[i] == words[RETURN_ADDRESS])
			return true;
	return false;
}

/*
 * Runs to `end`, or with 0 to a return. False at a call or a branch. The caller's fp is the first
 * that is pushed on the way in, and the last that is loaded on the way out.
 */
static bool sw_run_straight(const struct sw_cpu *cpu, struct sw_straight_run *run,
			    unsigned long end)
{
	struct sw_instruction next;

	for (unsigned step = 0; step < SW_MAX_ENTRY_STEPS && run->pc != end; step++) {
		sw_decode_kernel(cpu, run->pc, &next);
		run->pc += next.length;
		switch (next.operation) {
		case SW_OP_STORE:
		case SW_OP_LOAD:
			if (next.registers[0] == cpu->fp && next.base == cpu->sp &&
			    (next.operation == SW_OP_LOAD ? !end : end && !run->has_fp_slot)) {
				run->fp_slot = run->sp + (int)next.offset;
				run->has_fp_slot = true;
			}
			run->sp += next.writeback;
			break;
		case SW_OP_SET:
			if (next.registers[0] == cpu->sp && next.base != cpu->sp)
				return false;
			run->sp += next.registers[0] == cpu->sp ? (int)next.offset : 0;
			break;
		case SW_OP_JUMP:
			if (!sw_is_direct(&next))
				return false;
			run->pc = next.offset;
			break;
		case SW_OP_OTHER:
			break;
		default:
			return next.operation == SW_OP_RETURN && !end;
		}
	}
	return run->pc == end;
}

/* `start` is the routine's, for the way in; 0 is for the way out. */
static bool sw_straight_run_rule(const struct sw_walk *walk, unsigned long start,
				 struct sw_rule *rule)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_straight_run run = { start ?: walk->frame.pc };
	int pushed;

	if (!sw_run_straight(cpu, &run, start ? walk->frame.pc : 0))
		return false;
	pushed = start ? -run.sp : run.sp;
	if (pushed < 0 || !sw_returns_from_ftrace(walk->frame.sp + pushed))
		return false;
	cpu->entry_rule(cpu, rule);
	rule->flags |= SW_RULE_INTERRUPT | SW_RULE_FP_ONLY;
	rule->cfa.offset += pushed;
	if (run.has_fp_slot)
		rule->saves[rule->save_count++] =
			sw_at_cfa(cpu->fp, run.fp_slot - (start ? 0 : pushed) - cpu->word_size);
	return true;
}

/* False if the pc is in other code. */
static noinline bool sw_ftrace_entry_rule(const struct sw_walk *walk, struct sw_rule *rule)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const unsigned long pc = walk->frame.pc, fp = walk->frame.fp;
	const struct sw_range near_sp = { walk->frame.sp, 2 * sizeof(struct pt_regs) };
	struct sw_range code = sw_ftrace_entry_code;

	if (!sw_range_has(code, pc, 1) && !sw_ftrace_trampoline(pc, &code))
		return false;
	if (sw_range_has(code, sw_ftrace_regs_caller, 1) && pc >= sw_ftrace_regs_caller)
		code.start = sw_ftrace_regs_caller;
	if (sw_straight_run_rule(walk, code.start, rule))
		return true;
	if (sw_is_marked_fp(fp) && sw_range_has(near_sp, fp + SW_FP_TO_PT_REGS, 1))
		sw_pt_regs_rule(cpu, rule);
	else if (sw_range_has(near_sp, fp, 1) && sw_is_made_up_record(fp))
		cpu->frame_record_rule(cpu, rule);
	else
		sw_straight_run_rule(walk, 0, rule);
	return true;
}

static void sw_ftrace_entry_init(void)
{
	const unsigned long ftrace_caller = kallsyms_lookup_name("ftrace_caller");

	/* All of it lies between these two. */
	if (sw_kernel.graph_trampoline.start - ftrace_caller < PAGE_SIZE)
		sw_ftrace_entry_code =
			(struct sw_range){ ftrace_caller,
					   sw_kernel.graph_trampoline.start - ftrace_caller };
	sw_ftrace_regs_caller = kallsyms_lookup_name("ftrace_regs_caller");
}
