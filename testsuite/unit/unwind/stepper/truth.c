/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "truth.h"

#include <err.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>

#define MAX_CONTEXTS 8
#define INSIDE_SIGNAL_FRAME 64 /* bytes above the handler's return address */

enum kind { ORDINARY, CALL, RETURN_OR_COMPUTED_JUMP, SYSTEM_CALL, BREAKPOINT };

/* A frame lives until control passes to code whose sp is above its slot, or on another stack. */
struct call {
	sw_addr pc, slot;
	bool exact_pc;
};

/* The main program, or a coroutine. */
static struct context {
	sw_addr home; /* an address on its stack */
	struct call calls[MAX_DEPTH - 1];
	unsigned depth;
} contexts[MAX_CONTEXTS], *context = contexts;

static enum kind kind_of_instruction(sw_addr pc)
{
	static const sw_u8 prefixes[] = { 0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3 };
	sw_u8 code[2];

	for (;; pc++) {
		if (!tracee_read(pc, code, sizeof(code)))
			return ORDINARY;
		if (!memchr(prefixes, code[0], sizeof(prefixes)) &&
		    !(tracee.cpu->word_size == 8 && code[0] >> 4 == 4))
			break;
	}
	if (code[0] == 0xe8 || (code[0] == 0xff && (code[1] & 0x38) == 0x10))
		return CALL;
	if (code[0] == 0xc2 || code[0] == 0xc3 || (code[0] == 0xff && (code[1] & 0x38) == 0x20))
		return RETURN_OR_COMPUTED_JUMP;
	if (code[0] == 0xcd || (code[0] == 0x0f && (code[1] == 0x05 || code[1] == 0x34)))
		return SYSTEM_CALL;
	return code[0] == 0xcc ? BREAKPOINT : ORDINARY;
}

static void push(sw_addr pc, sw_addr slot, bool exact_pc)
{
	if (context->depth == SW_COUNT(context->calls))
		errx(1, "the stack is too deep");
	context->calls[context->depth++] = (struct call){ pc, slot, exact_pc };
}

static bool is_on_this_stack(sw_addr address)
{
	return tracee_mapping(address) == tracee_mapping(tracee_sp());
}

static void switch_context(void)
{
	for (context = contexts; context->home && !is_on_this_stack(context->home); context++)
		if (context == &contexts[MAX_CONTEXTS - 1])
			errx(1, "too many coroutines");
	if (!context->home) {
		context->home = tracee_sp();
		push(tracee_word(tracee_sp()), tracee_sp(), true);
	}
}

static void drop_dead_frames(void)
{
	bool stays = is_on_this_stack(context->home);

	for (unsigned i = 0; i < context->depth && !stays; i++)
		stays = is_on_this_stack(context->calls[i].slot);
	if (!stays)
		switch_context();
	while (context->depth && (context->calls[context->depth - 1].slot < tracee_sp() ||
				  !is_on_this_stack(context->calls[context->depth - 1].slot)))
		context->depth--;
}

static int resume(int request, int signal)
{
	tracee_resume(request, signal);
	return tracee_wait();
}

/* A program brackets dull work with two breakpoints in one function. */
static void run_to_next_breakpoint(void)
{
	if (resume(PTRACE_CONT, 0) != SIGTRAP)
		errx(1, "the program did not reach its second breakpoint");
	tracee_read_maps();
}

static void enter_handler(int signal)
{
	sw_addr interrupted = tracee.registers.pc;

	if (resume(PTRACE_SINGLESTEP, signal) != SIGTRAP)
		errx(1, "the program has no handler for signal %d", signal);
	push(interrupted, tracee_sp() + INSIDE_SIGNAL_FRAME, true);
	push(tracee_word(tracee_sp()), tracee_sp(), true);
}

bool truth_step(void)
{
	sw_addr pc = tracee.registers.pc;
	enum kind kind = kind_of_instruction(pc);
	int signal;

	if (!context->home)
		context->home = tracee_sp();
	do
		signal = resume(PTRACE_SINGLESTEP, 0);
	while (signal == SIGCHLD);
	if (!signal)
		return false;
	if (kind == SYSTEM_CALL)
		tracee_read_maps();
	if (signal != SIGTRAP)
		enter_handler(signal);
	else if (kind == BREAKPOINT)
		run_to_next_breakpoint();
	else if (kind == CALL && tracee_word(tracee_sp()) != tracee.registers.pc)
		push(tracee_word(tracee_sp()), tracee_sp(), false);
	else if (kind == RETURN_OR_COMPUTED_JUMP ||
		 (kind == SYSTEM_CALL && tracee.registers.pc != pc + 2))
		drop_dead_frames();
	return true;
}

void truth_stack(struct stack *stack)
{
	stack->pcs[0] = tracee.registers.pc;
	stack->sps[0] = tracee_sp();
	stack->marks[0] = SW_MARK_EXACT_PC;
	stack->status = SW_STOP_COMPLETE;
	stack->count = 1;
	for (unsigned i = context->depth; i--; stack->count++) {
		stack->pcs[stack->count] = context->calls[i].pc;
		stack->sps[stack->count] = context->calls[i].exact_pc
						   ? 0
						   : context->calls[i].slot + tracee.cpu->word_size;
		stack->marks[stack->count] = context->calls[i].exact_pc ? SW_MARK_EXACT_PC : 0;
	}
}
