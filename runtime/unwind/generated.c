/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "generated.h"
#include "check_frame.h"
#include "cpu/x86/descriptor.h"
#include "guess/emulate.h"
#include "guess/predict.h"
#include "step.h"

#define SW_WORD ((sw_addr)8)
#define SW_MAX_SETTLING_STEPS 512
#define SW_MAX_SETTLING_REPEATS 12
#define SW_MAX_SEARCHED_WORDS 512
#define SW_ABOVE_RECORD 64 /* bytes that an epilogue may read */
/* So many records are worth a guess even if no known runtime stands behind them. */
#define SW_CONVINCING_RUN 3

static enum sw_maker sw_maker_of(struct sw_walk *walk, sw_addr site)
{
	return walk->given.ops->find_maker(walk, site);
}

SW_API sw_bool sw_may_be_generated(struct sw_walk *walk)
{
	return walk->given.ops->find_maker && walk->given.cpu->elf_machine == SW_MACHINE_X86_64 &&
	       sw_maker_of(walk, sw_walk_site(walk)) != SW_MAKER_OTHER;
}

static sw_bool sw_code_is(struct sw_walk *walk, sw_addr address, const sw_u8 *wanted, unsigned size)
{
	sw_u8 code[SW_CODE_WINDOW];

	if (!walk->given.ops->read_bytes(walk, address, code, size))
		return 0;
	while (size && code[size - 1] == wanted[size - 1])
		size--;
	return !size;
}

/* With -X perf, CPython calls each function through a copy of one of these. */
static const struct sw_python_trampoline {
	sw_u8 code[11], size;
	sw_u8 pushed_from, pushed_until; /* the offsets where it has a word on the stack */
	sw_bool pushes_fp;
} sw_python_trampolines[] = {
	/* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
	{ { 0x48, 0x83, 0xec, 0x08, 0xff, 0xd1, 0x48, 0x83, 0xc4, 0x08, 0xc3 }, 11, 4, 10, 0 },
	/* push %rbp; mov %rsp,%rbp; call *%rcx; pop %rbp; ret */
	{ { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd1, 0x5d, 0xc3 }, 8, 1, 7, 1 },
};

/* Sets walk->frame.rule if the frame stands at this offset in that trampoline. */
static sw_bool sw_take_trampoline_rule(struct sw_walk *walk,
				       const struct sw_python_trampoline *form, unsigned offset)
{
	struct sw_rule *rule = &walk->frame.rule;

	if (!sw_code_is(walk, walk->frame.pc - offset, form->code, form->size))
		return 0;
	walk->given.cpu->entry_rule(walk->given.cpu, rule);
	if (offset < form->pushed_from || offset >= form->pushed_until)
		return 1;
	rule->cfa.offset *= 2;
	if (form->pushes_fp)
		rule->saves[rule->save_count++] = sw_at_cfa(walk->given.cpu->fp, -rule->cfa.offset);
	return 1;
}

static sw_bool sw_is_in_python_trampoline(struct sw_walk *walk)
{
	const unsigned after_call = 6;
	const sw_bool is_anywhere = walk->frame.mark & SW_MARK_EXACT_PC;

	for (const struct sw_python_trampoline *form = sw_python_trampolines;
	     form < sw_python_trampolines + SW_COUNT(sw_python_trampolines); form++)
		for (unsigned offset = 0; offset < form->size; offset++)
			if ((is_anywhere || offset == after_call) &&
			    sw_take_trampoline_rule(walk, form, offset))
				return 1;
	return 0;
}

/*
 * HotSpot's interpreter calls by a push and a jump. What it pushes is the address of code that
 * first loads the sp which it has kept in its frame: mov -16(%rbp),%rsp, or from Java 21 %rcx.
 */
static sw_bool sw_resumes_interpreter(struct sw_walk *walk, sw_addr pc)
{
	static const sw_u8 loads[][4] = { { 0x48, 0x8b, 0x65, 0xf0 }, { 0x48, 0x8b, 0x4d, 0xf0 } };

	return sw_code_is(walk, pc, loads[0], sizeof(*loads)) ||
	       sw_code_is(walk, pc, loads[1], sizeof(*loads));
}

/* Some snapshots have no copy of generated code, and then nothing speaks against the address. */
static sw_bool sw_may_return_to(struct sw_walk *walk, sw_addr slot, sw_addr pc)
{
	struct sw_call_site site;
	const enum sw_word word = sw_classify_address(
		walk, &(struct sw_return){ .slot = slot, .sp = slot + SW_WORD }, pc, &site);

	return word == SW_WORD_CODE ? sw_resumes_interpreter(walk, pc) : word != SW_WORD_DATA;
}

static sw_bool sw_has_rule_at(struct sw_walk *walk, sw_addr site)
{
	walk->given.ops->find_rule(walk, site, &walk->frame.rule);
	return walk->frame.rule.kind != SW_RULE_NONE;
}

static enum sw_trust sw_trust_in_run(enum sw_maker caller, unsigned records, sw_bool has_generated)
{
	if (caller == SW_MAKER_V8 || caller == SW_MAKER_HOTSPOT)
		return SW_TRUST_FULL;
	return has_generated && records >= SW_CONVINCING_RUN ? SW_TRUST_GUESS : SW_TRUST_NONE;
}

/* Follows the records from a frame without a rule, and describes them in walk->run. */
static SW_NOINLINE void sw_survey_run(struct sw_walk *walk, sw_addr site, sw_addr sp, sw_addr fp)
{
	sw_bool has_generated = 0;
	sw_addr pc;

	walk->run = (struct sw_run){ .start = sp, .end = sp };
	for (unsigned records = 0;; records++) {
		const enum sw_maker maker = sw_maker_of(walk, site);

		if (sw_has_rule_at(walk, site)) {
			walk->run.trust = sw_trust_in_run(maker, records, has_generated);
			return;
		}
		has_generated |= maker == SW_MAKER_JIT;
		if (maker == SW_MAKER_OTHER || fp < walk->run.end || fp % SW_WORD ||
		    !sw_peek_stack(walk, fp + SW_WORD, &pc) ||
		    !sw_unhook(walk, fp + SW_WORD, fp + 2 * SW_WORD, 0, &pc) ||
		    !sw_may_return_to(walk, fp + SW_WORD, pc))
			return;
		site = pc - 1;
		walk->run.end = fp + 2 * SW_WORD;
		if (!sw_peek_stack(walk, fp, &fp))
			return;
	}
}

/*
 * A library may have a JIT of its own, whose code leaves fp alone. The record is then that of an
 * outer frame. Below it lie two return addresses: from the runtime's call of the library, and from
 * the library's call through a pointer. One alone is often a stale word.
 */
static SW_NOINLINE sw_bool sw_record_skips_library(struct sw_walk *walk)
{
	sw_addr slot = walk->frame.sp, target;
	struct sw_call_site site;
	sw_bool has_met_library = 0;

	for (unsigned i = 0; i < SW_MAX_SEARCHED_WORDS && slot < walk->frame.fp;
	     i++, slot += SW_WORD) {
		if (!sw_slot_is_aligned(walk->given.cpu, slot) ||
		    sw_classify_slot(walk, slot, &site) != SW_WORD_RETURN_ADDRESS)
			continue;
		if (sw_maker_of(walk, site.end - 1) == SW_MAKER_OTHER)
			has_met_library |= !sw_call_target(walk, &site, &target);
		else if (has_met_library)
			return 1;
	}
	return 0;
}

/* What the code after an exact pc shows of its frame. The later ones are the surer. */
enum sw_finding {
	SW_FOUND_NOTHING,
	SW_FOUND_JUMP_IN_FRAME, /* a computed jump, with no return address on top of the stack */
	SW_FOUND_TAIL_CALL,	/* one with */
	SW_FOUND_DOUBT,
	SW_FOUND_RECORD, /* at the emulated fp */
	SW_FOUND_RETURN	 /* to the emulated pc */
};

struct sw_settling {
	struct sw_registers *registers;
	sw_addr top;  /* a return address that was on top of the stack at a tail call */
	sw_addr slot; /* where the return address was found, or 0 */
	sw_bool has_realigned;
};

static sw_bool sw_is_return_address(struct sw_walk *walk, sw_addr word)
{
	return sw_may_return_to(walk, walk->frame.sp, word);
}

static sw_bool sw_read_frame(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	sw_addr slot;

	return sw_emulate_word_load(walk, address, value, &slot);
}

static sw_bool sw_has_return_on_top(struct sw_walk *walk, const struct sw_registers *registers,
				    sw_addr *top)
{
	return sw_read_frame(walk, registers->values[walk->given.cpu->sp], top) &&
	       sw_is_return_address(walk, *top);
}

static enum sw_finding sw_judge_jump(struct sw_walk *walk, struct sw_settling *path)
{
	const struct sw_instruction *jump = &walk->scratch.emulator.instruction;
	sw_addr word;

	/* An interpreter returns by a jump too. */
	if (!jump->is_indirect && sw_destination(walk, jump, path->registers, &word) &&
	    sw_maker_of(walk, word - 1) == SW_MAKER_JIT && sw_is_return_address(walk, word) &&
	    !sw_has_return_on_top(walk, path->registers, &path->top)) {
		path->registers->pc = word;
		return SW_FOUND_RETURN;
	}
	if (!sw_has_return_on_top(walk, path->registers, &word))
		return SW_FOUND_JUMP_IN_FRAME;
	path->top = word;
	path->slot = path->registers->values[walk->given.cpu->sp];
	return SW_FOUND_TAIL_CALL;
}

/* V8's baseline code starts: mov $SIZE,%ebx; movabs $BYTECODE,%r12; call what makes its frame. */
static sw_bool sw_calls_for_prologue(struct sw_walk *walk, sw_addr call)
{
	static const sw_u8 sets_ebx[] = { 0xbb }, sets_r12[] = { 0x49, 0xbc };
	const sw_addr second = call - sizeof(sw_u64) - sizeof(sets_r12);

	return sw_code_is(walk, second, sets_r12, sizeof(sets_r12)) &&
	       sw_code_is(walk, second - sizeof(sw_u32) - sizeof(sets_ebx), sets_ebx,
			  sizeof(sets_ebx));
}

/* Else code has made its frame before it calls, but for HotSpot's adapters, which realign sp. */
static enum sw_finding sw_judge_call(struct sw_walk *walk, struct sw_settling *path)
{
	const sw_bool is_prologue = sw_calls_for_prologue(walk, path->registers->pc);

	if (!(is_prologue || path->has_realigned) ||
	    !sw_has_return_on_top(walk, &walk->anchor.registers, &path->registers->pc))
		return SW_FOUND_RECORD;
	return is_prologue ? SW_FOUND_RETURN : SW_FOUND_DOUBT;
}

/* V8 has many checks that branch over a breakpoint. */
static sw_bool sw_skips_trap(struct sw_walk *walk, const struct sw_instruction *branch, sw_addr pc)
{
	static const sw_u8 breakpoint = 0xcc;

	return branch->operation == SW_OP_BRANCH &&
	       sw_code_is(walk, pc + branch->length, &breakpoint, 1);
}

static sw_bool sw_takes_sp_from_fp(const struct sw_cpu *cpu, const struct sw_instruction *next)
{
	return next->operation == SW_OP_LEAVE ||
	       ((next->operation == SW_OP_SET || next->operation == SW_OP_LOAD) &&
		next->registers[0] == cpu->sp && next->base == cpu->fp);
}

/* Follows one path to the first instruction that tells whether the function has its record. */
static enum sw_finding sw_follow_path(struct sw_walk *walk, struct sw_settling *path,
				      unsigned *steps_left)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_registers *registers = path->registers;

	for (; *steps_left && walk->scratch.emulator.repeats <= SW_MAX_SETTLING_REPEATS &&
	       sw_register_known(registers, cpu->sp) && sw_register_known(registers, cpu->fp);
	     --*steps_left) {
		const struct sw_instruction *next = sw_emulator_decode(walk, registers->pc);
		const sw_bool has_new_fp = registers->values[cpu->fp] != walk->frame.fp;
		sw_addr address;

		if (sw_skips_trap(walk, next, registers->pc)) {
			registers->pc = next->offset;
			continue;
		}
		if (sw_takes_sp_from_fp(cpu, next))
			return SW_FOUND_RECORD;
		if (next->operation == SW_OP_LOAD && sw_instruction_lists(next, cpu->fp))
			return sw_operand_sum(cpu, next, registers, &address) &&
					       address == registers->values[cpu->fp]
				       ? SW_FOUND_RECORD
				       : SW_FOUND_DOUBT;
		if (next->operation == SW_OP_RETURN) {
			path->slot = registers->values[cpu->sp];
			return !has_new_fp && sw_has_return_on_top(walk, registers, &registers->pc)
				       ? SW_FOUND_RETURN
				       : SW_FOUND_DOUBT;
		}
		path->has_realigned |= next->operation == SW_OP_ALIGN;
		switch (sw_emulator_execute(walk, registers)) {
		case SW_EVENT_NONE:
			break;
		case SW_EVENT_CALL:
			return has_new_fp ? SW_FOUND_RECORD : sw_judge_call(walk, path);
		case SW_EVENT_COMPUTED_JUMP:
			if (has_new_fp)
				return SW_FOUND_RECORD;
			if (next->index == SW_NO_REGISTER ||
			    !sw_has_return_on_top(walk, registers, &address))
				return sw_judge_jump(walk, path);
			/* A switch tells nothing, and one of its cases comes next. */
			registers->pc += next->length;
			break;
		default:
			return SW_FOUND_NOTHING;
		}
	}
	return SW_FOUND_NOTHING;
}

static sw_bool sw_step_by_record(struct sw_walk *walk, struct sw_registers *caller, sw_addr *slot)
{
	walk->given.cpu->frame_record_rule(walk->given.cpu, &walk->frame.rule);
	return !sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller, slot);
}

/* Where an interpreter moves the return address, the caller's sp is known only to be higher. */
static void sw_step_without_record(struct sw_walk *walk, sw_addr pc, sw_addr found_at,
				   struct sw_registers *caller, sw_addr *slot)
{
	*slot = found_at > walk->frame.sp ? found_at : walk->frame.sp;
	caller->pc = pc;
	caller->known = 0;
	sw_register_set(caller, walk->given.cpu->sp, *slot + SW_WORD);
	sw_register_set(caller, walk->given.cpu->fp, walk->frame.fp);
}

/* The emulated record may be one that a prologue is yet to finish. */
static sw_bool sw_step_by_emulated_record(struct sw_walk *walk, struct sw_registers *caller,
					  sw_addr *slot)
{
	const sw_addr record = caller->values[walk->given.cpu->fp];
	sw_addr fp, pc;

	if (record == walk->frame.fp)
		return sw_step_by_record(walk, caller, slot);
	if (!sw_read_frame(walk, record, &fp) || !sw_read_frame(walk, record + SW_WORD, &pc))
		return 0;
	sw_step_without_record(walk, pc, record + SW_WORD, caller, slot);
	sw_register_set(caller, walk->given.cpu->fp, fp);
	return 1;
}

/* At an exact pc, the function may be in its prologue or epilogue, or a stub that has no frame. */
static SW_NOINLINE sw_bool sw_settle_first_frame(struct sw_walk *walk, struct sw_registers *caller,
						 sw_addr *slot)
{
	enum sw_finding best = SW_FOUND_NOTHING;
	unsigned steps_left = SW_MAX_SETTLING_STEPS;
	const struct sw_range stack = walk->stack;
	struct sw_settling found = { 0 };

	/* The code's other loads do not matter, and a snapshot may have to go far for them. */
	if (walk->frame.fp >= walk->frame.sp &&
	    sw_range_has(stack, walk->frame.fp, SW_ABOVE_RECORD))
		walk->stack.size = walk->frame.fp + SW_ABOVE_RECORD - stack.start;
	sw_emulator_init(walk);
	do {
		struct sw_settling path = { .registers = caller };
		enum sw_finding finding;

		sw_emulator_begin(walk, caller);
		finding = sw_follow_path(walk, &path, &steps_left);
		if (finding == SW_FOUND_TAIL_CALL || finding == SW_FOUND_RETURN)
			found = path;
		best = finding > best ? finding : best;
	} while (best < SW_FOUND_RECORD && steps_left-- &&
		 walk->scratch.emulator.has_tried_new_side);
	walk->stack = stack;
	if (best == SW_FOUND_RECORD)
		return sw_step_by_emulated_record(walk, caller, slot);
	if (best == SW_FOUND_JUMP_IN_FRAME)
		return sw_step_by_record(walk, caller, slot);
	if (best != SW_FOUND_RETURN && best != SW_FOUND_TAIL_CALL)
		return 0;
	sw_step_without_record(walk, best == SW_FOUND_RETURN ? caller->pc : found.top, found.slot,
			       caller, slot);
	return 1;
}

SW_API SW_NOINLINE enum sw_trust
sw_step_in_generated_code(struct sw_walk *walk, struct sw_registers *caller, sw_addr *return_slot)
{
	const sw_bool is_first = walk->frame.mark & SW_MARK_EXACT_PC;
	sw_bool is_sure;
	sw_addr top;

	walk->frame.has_rule = 0;
	if (!is_first && sw_is_in_run(walk))
		return walk->run.trust && sw_step_by_record(walk, caller, return_slot)
			       ? walk->run.trust
			       : SW_TRUST_NONE;
	if (sw_is_in_python_trampoline(walk))
		return sw_step(walk, &walk->frame.rule, &walk->anchor.registers, caller,
			       return_slot)
			       ? SW_TRUST_NONE
			       : SW_TRUST_FULL;
	is_sure = is_first ? sw_settle_first_frame(walk, caller, return_slot)
			   : sw_step_by_record(walk, caller, return_slot);
	if (!is_sure && is_first && sw_peek_stack(walk, walk->frame.sp, &top) &&
	    sw_is_return_address(walk, top))
		sw_step_without_record(walk, top, 0, caller, return_slot);
	else if (!is_sure && !sw_step_by_record(walk, caller, return_slot))
		return SW_TRUST_NONE;
	if (*return_slot < walk->frame.sp || !sw_may_return_to(walk, *return_slot, caller->pc))
		return SW_TRUST_NONE;
	sw_survey_run(walk, caller->pc - 1, *return_slot + SW_WORD,
		      sw_frame_pointer(walk->given.cpu, caller));
	if (walk->run.trust == SW_TRUST_FULL &&
	    (!is_sure ||
	     (*return_slot == walk->frame.fp + SW_WORD && sw_record_skips_library(walk))))
		return SW_TRUST_GUESS;
	return walk->run.trust;
}
