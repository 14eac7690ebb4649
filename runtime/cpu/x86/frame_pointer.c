/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Rules for kernel code that is sure to keep frame pointers. At a call the frame is set up. Any
 * other instruction may lie before the prologue or after the epilogue: what comes next tells.
 */
#include <asm/insn.h>
#include <asm/text-patching.h>

#include "../../compat/symbols.h"
#include "../../kernel/code.h"
#include "../../kernel/unexported.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../registers.h"

#define SW_MAX_SCAN_STEPS 512
#define SW_ENDBR_SIZE 4

/* Entry code points fp at the pt_regs that it has saved, but flips one bit as a mark. */
#ifdef CONFIG_X86_64
#define SW_FP_TO_PT_REGS (-1)
#define sw_is_marked_fp(fp) ((fp)&1)
#else
#define SW_FP_TO_PT_REGS S32_MIN
#define sw_is_marked_fp(fp) ((fp) && !((fp) >> 31))
#endif

enum sw_scan_verdict { SW_SCAN_ON, SW_SCAN_LOST, SW_SCAN_FRAMED, SW_SCAN_BARE };

struct sw_scan {
	unsigned long pc;
	int popped; /* how far sp has risen */
	bool pushed_fp;
};

static struct sw_range sw_indirect_thunks;

static void sw_pt_regs_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = SW_FP_TO_PT_REGS;
	rule->return_address = sw_at_cfa(0, offsetof(struct pt_regs, ip));
	for (unsigned number = 0; number < ARRAY_SIZE(sw_pt_regs_slots); number++)
		rule->saves[rule->save_count++] =
			sw_at_cfa(number, sw_pt_regs_slots[number] * cpu->word_size);
}

static void sw_decode_kernel(const struct sw_cpu *cpu, unsigned long pc,
			     struct sw_instruction *instruction)
{
	u8 code[MAX_INSN_SIZE];
	unsigned size = sw_copy_kernel_code(pc, code, sizeof(code)) ? sizeof(code) : 0;

	if (size)
		SW_CALL(recover_probed_instruction)(code, pc);
	/* Only a kernel pushes and pops cs, ds, es and ss. To the stack they are as its flags. */
	if (IS_ENABLED(CONFIG_X86_32) && size && (code[0] & 0xe6) == 0x06 && code[0] != 0x0f)
		code[0] = 0x9c | (code[0] & 1);
	cpu->decode(code, size, pc, instruction);
}

static bool sw_is_direct(const struct sw_instruction *instruction)
{
	return !instruction->is_indirect && instruction->base == SW_NO_REGISTER &&
	       instruction->index == SW_NO_REGISTER;
}

/* Only ftrace's call comes before the prologue. */
static bool sw_is_ftrace_call(unsigned long call)
{
	const struct sw_range function = sw_function_at(call);

	return function.size && call - function.start <= SW_ENDBR_SIZE;
}

/* Does this slot hold the address after such a call? That function has no frame yet. */
static bool sw_returns_from_ftrace(unsigned long slot)
{
	unsigned long address;

	return SW_READ(&address, *(unsigned long *)SW_POINTER(slot)) &&
	       sw_is_ftrace_call(address - CALL_INSN_SIZE);
}

static enum sw_scan_verdict sw_scan_move(const struct sw_cpu *cpu,
					 const struct sw_instruction *move, struct sw_scan *scan)
{
	bool adds = move->operation == SW_OP_SET && move->index == SW_NO_REGISTER;

	if (move->registers[0] == cpu->fp && adds && move->base == cpu->sp && !move->offset) {
		scan->popped += cpu->word_size;
		return SW_SCAN_BARE;
	}
	if (move->registers[0] != cpu->sp)
		return SW_SCAN_ON;
	scan->popped += (int)move->offset;
	if (adds && move->base == cpu->fp)
		return SW_SCAN_FRAMED;
	return adds && move->base == cpu->sp ? SW_SCAN_ON : SW_SCAN_LOST;
}

/* With SW_SCAN_BARE, the return address is scan->popped above sp. */
static enum sw_scan_verdict sw_scan_step(const struct sw_cpu *cpu,
					 const struct sw_instruction *next, struct sw_scan *scan)
{
	unsigned long pc = scan->pc;

	scan->pc += next->length;
	switch (next->operation) {
	case SW_OP_SET:
		return sw_scan_move(cpu, next, scan);
	case SW_OP_STORE:
		if (!next->writeback)
			return SW_SCAN_ON;
		scan->popped -= cpu->word_size;
		scan->pushed_fp |= next->registers[0] == cpu->fp;
		return SW_SCAN_ON;
	case SW_OP_LOAD:
		if (!next->writeback)
			return sw_scan_move(cpu, next, scan);
		scan->popped += cpu->word_size;
		return next->registers[0] == cpu->fp && !scan->pushed_fp ? SW_SCAN_FRAMED
									 : SW_SCAN_ON;
	case SW_OP_CALL:
		return sw_is_ftrace_call(pc) ? SW_SCAN_ON : SW_SCAN_FRAMED;
	case SW_OP_LEAVE:
		return SW_SCAN_FRAMED;
	case SW_OP_JUMP:
		scan->pc = next->offset;
		if (sw_is_direct(next) && !sw_range_has(sw_indirect_thunks, scan->pc, 1))
			return SW_SCAN_ON;
		/* With thunks there are no jump tables, so it is a tail call. BPF's keep the frame.
		 */
		return sw_indirect_thunks.size && !SW_CALL(is_bpf_text_address)(pc) ? SW_SCAN_BARE
										    : SW_SCAN_LOST;
	case SW_OP_RETURN:
		/* A thunk's return instruction is really a jump. */
		return sw_range_has(sw_indirect_thunks, pc, 1) ? SW_SCAN_LOST : SW_SCAN_BARE;
	case SW_OP_OTHER:
	case SW_OP_BRANCH:
		return SW_SCAN_ON;
	default:
		return SW_SCAN_LOST;
	}
}

/* A kprobe that ftrace serves moves the pc one byte into its instruction, as a breakpoint would. */
static unsigned long sw_instruction_start(const struct sw_cpu *cpu, unsigned long pc)
{
	struct sw_instruction first;

	if (sw_function_at(pc).start != pc - 1)
		return pc;
	sw_decode_kernel(cpu, pc - 1, &first);
	return first.length > 1 ? pc - 1 : pc;
}

static noinline void sw_scan_for_rule(const struct sw_walk *walk, struct sw_rule *rule)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	const struct sw_scan first = { .pc = sw_instruction_start(cpu, walk->frame.pc) };
	enum sw_scan_verdict verdict = SW_SCAN_LOST;
	struct sw_instruction next;
	struct sw_scan scan;

	for (unsigned step = 0; step < SW_MAX_SCAN_STEPS && verdict <= SW_SCAN_LOST; step++) {
		if (verdict == SW_SCAN_LOST)
			scan = first;
		sw_decode_kernel(cpu, scan.pc, &next);
		verdict = sw_scan_step(cpu, &next, &scan);
		/* Every path gives the same answer, and an erratic choice gets out of loops. */
		if (next.operation == SW_OP_BRANCH && hash_32(step * step, 1))
			scan.pc = next.offset;
	}
	/* Assembly may have other uses for fp. */
	if (verdict == SW_SCAN_FRAMED && walk->frame.fp >= PAGE_OFFSET)
		cpu->frame_record_rule(cpu, rule);
	if (verdict == SW_SCAN_BARE && scan.popped >= 0) {
		cpu->entry_rule(cpu, rule);
		rule->flags |= SW_RULE_FP_ONLY;
		rule->cfa.offset += scan.popped;
		/* ftrace's entry code may leave through a return thunk. */
		if (sw_returns_from_ftrace(walk->frame.sp + scan.popped))
			rule->flags |= SW_RULE_INTERRUPT;
	}
}

/*
 * A thunk is also jumped to, so no unwind data describes it. It has a rule if its return address
 * shows that it was called. After its first instruction, a call of its own lies below that.
 */
static bool sw_thunk_rule(const struct sw_walk *walk, unsigned long site, struct sw_rule *rule)
{
	unsigned long thunk = ALIGN_DOWN(site, RETPOLINE_THUNK_SIZE), caller;
	unsigned pushed = site == thunk ? 0 : sizeof(long);
	struct sw_instruction call;

	if (site != walk->frame.pc || !sw_range_has(sw_indirect_thunks, site, 1) ||
	    !SW_READ(&caller, *(unsigned long *)SW_POINTER(walk->frame.sp + pushed)))
		return false;
	sw_decode_kernel(walk->given.cpu, caller - CALL_INSN_SIZE, &call);
	if (call.operation != SW_OP_CALL || !sw_is_direct(&call) || call.offset != thunk)
		return false;
	walk->given.cpu->entry_rule(walk->given.cpu, rule);
	rule->cfa.offset += (s32)pushed;
	return true;
}

static enum sw_method sw_frame_pointer_rule(const struct sw_walk *walk, unsigned long site,
					    struct sw_rule *rule)
{
	if (site == walk->frame.pc)
		sw_scan_for_rule(walk, rule);
	else
		walk->given.cpu->frame_record_rule(walk->given.cpu, rule);
	return SW_METHOD_FRAME_RECORD;
}

static void sw_frame_pointer_init(void)
{
	/* The return thunks follow these. */
	sw_indirect_thunks.start = kallsyms_lookup_name("__x86_indirect_thunk_array");
	if (sw_indirect_thunks.start)
		sw_indirect_thunks.size = ARRAY_SIZE(sw_pt_regs_slots) * RETPOLINE_THUNK_SIZE;
}
