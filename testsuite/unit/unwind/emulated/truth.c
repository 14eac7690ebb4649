/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The true stack of an ARM program. It knows calls, returns and signals, but not longjmp. */
#include "../stepper/truth.h"

#include <err.h>

#include "remote.h"

#define USER_ADDRESS ((1ULL << 48) - 2) /* without a signature or the Thumb bit */
#define CPSR_THUMB 0x20

enum kind { CALL, INTERRUPTED, TRAMPOLINE };

static struct call {
	sw_addr pc, sp;
	enum kind kind;
} calls[MAX_DEPTH - 1];
static unsigned depth;

static void push(sw_addr pc, sw_addr sp, enum kind kind)
{
	if (depth == SW_COUNT(calls))
		errx(1, "the stack is too deep");
	calls[depth++] = (struct call){ pc, sp, kind };
}

static sw_addr link_register(void)
{
	return tracee.registers.values[tracee.cpu->return_column] & USER_ADDRESS;
}

static sw_addr next_instruction(bool *is_system_call)
{
	const struct sw_registers *registers = &tracee.registers;
	unsigned status = tracee.cpu->status_register;
	sw_u32 code = 0;

	tracee_read(registers->pc, &code, sizeof(code));
	if (status && (registers->values[status] & CPSR_THUMB)) {
		*is_system_call = (sw_u16)code == 0xdf00;
		return registers->pc + ((sw_u16)code >= 0xe800 ? 4 : 2);
	}
	*is_system_call = code >> 24 == 0xef || code == 0xd4000001;
	return registers->pc + 4;
}

static void enter_handler(int signal)
{
	push(tracee.registers.pc, 0, INTERRUPTED);
	if (remote_step(signal) != REMOTE_TRAP)
		errx(1, "the program has no handler for signal %d", signal);
	push(link_register(), 0, TRAMPOLINE);
}

bool truth_step(void)
{
	bool is_system_call;
	sw_addr next = next_instruction(&is_system_call);
	int signal = remote_step(0);

	if (!signal)
		return false;
	if (is_system_call)
		tracee_read_maps();
	if (is_system_call && depth && calls[depth - 1].kind == INTERRUPTED)
		depth--;
	if (link_register() == next && tracee.registers.pc != next && !is_system_call)
		push(next, tracee_sp(), CALL);
	else if (depth && calls[depth - 1].kind != INTERRUPTED &&
		 calls[depth - 1].pc == tracee.registers.pc && calls[depth - 1].sp <= tracee_sp())
		depth--;
	if (signal != REMOTE_TRAP)
		enter_handler(signal);
	return true;
}

void truth_stack(struct stack *stack)
{
	*stack->pcs = tracee.registers.pc;
	*stack->sps = tracee_sp();
	*stack->marks = SW_MARK_EXACT_PC;
	stack->status = SW_STOP_COMPLETE;
	stack->count = depth + 1;
	for (unsigned i = 0; i < depth; i++) {
		stack->pcs[depth - i] = calls[i].pc;
		stack->sps[depth - i] = calls[i].sp;
		stack->marks[depth - i] = calls[i].kind == CALL ? 0 : SW_MARK_EXACT_PC;
	}
}
