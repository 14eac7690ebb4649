/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "trace.h"
#include "../call_site.h"

#define SW_FORK_FIRST_FP (-0x7fffffff - 1) /* fp is as at the start, or points to no frame */

static void sw_trace_reset_registers(struct sw_trace *trace)
{
	if (trace->first)
		*trace->registers = *trace->first;
	else
		trace->registers->known = 0;
}

/* Is this the first time here, with this sp? A collision in the bitmap only costs a path. */
static sw_bool sw_trace_visit(struct sw_trace *trace)
{
	sw_addr state =
		trace->registers->pc + trace->registers->values[trace->walk->given.cpu->sp] * 4099;
	sw_u32 bit = (sw_u32)state * 0x9e3779b1U >> (32 - SW_VISITED_BITS);
	sw_u32 *word = &trace->walk->scratch.visited[bit / 32], before = *word;

	*word |= 1U << bit % 32;
	return *word != before;
}

static sw_addr sw_trace_distance(const struct sw_trace *trace, sw_addr pc)
{
	/* Code mostly runs forwards, so a path that has passed the goal is a poor one. */
	return pc <= trace->goal ? trace->goal - pc : (pc - trace->goal) * 16;
}

static void sw_trace_remove_fork(struct sw_trace *trace, unsigned index)
{
	for (trace->fork_count--; index < trace->fork_count; index++)
		trace->forks[index] = trace->forks[index + 1];
}

static void sw_trace_fork(struct sw_trace *trace, sw_addr pc)
{
	const struct sw_cpu *cpu = trace->walk->given.cpu;
	const struct sw_registers *registers = trace->registers;
	sw_s64 fp = (sw_s64)(registers->values[cpu->fp] - trace->first_sp);
	sw_bool keep_fp = sw_register_known(registers, cpu->fp) && fp == (sw_s32)fp;

	/* The oldest forks lead furthest from a dead end, and the newest are the nearest way out.
	 */
	if (trace->fork_count == SW_TRACE_FORKS)
		sw_trace_remove_fork(trace, SW_TRACE_FORKS / 2);
	trace->forks[trace->fork_count++] =
		(struct sw_fork){ .pc = pc,
				  .sp = (sw_s32)(registers->values[cpu->sp] - trace->first_sp),
				  .fp = keep_fp ? (sw_s32)fp : SW_FORK_FIRST_FP };
}

static sw_bool sw_trace_resume(struct sw_trace *trace)
{
	const struct sw_cpu *cpu = trace->walk->given.cpu;
	const struct sw_fork *forks = trace->forks;
	unsigned best;

	if (!trace->fork_count)
		return 0;
	best = trace->fork_count - 1U;
	for (unsigned i = 0; trace->goal && i < trace->fork_count; i++)
		if (sw_trace_distance(trace, forks[i].pc) <
		    sw_trace_distance(trace, forks[best].pc))
			best = i;
	sw_trace_reset_registers(trace);
	trace->registers->pc = forks[best].pc;
	sw_register_set(trace->registers, cpu->sp, trace->first_sp + (sw_addr)forks[best].sp);
	if (forks[best].fp != SW_FORK_FIRST_FP)
		sw_register_set(trace->registers, cpu->fp,
				trace->first_sp + (sw_addr)forks[best].fp);
	sw_trace_remove_fork(trace, best);
	return 1;
}

static void sw_trace_load(struct sw_trace *trace, unsigned target, sw_addr address)
{
	sw_addr value;

	trace->registers->known &= ~(1U << target);
	if (!trace->first)
		return;
	/* What lies below the first sp was pushed on paper: take it for the register's own save. */
	if (address < trace->first_sp) {
		if (sw_register_known(trace->first, target))
			sw_register_set(trace->registers, target, trace->first->values[target]);
	} else if (sw_peek_stack(trace->walk, address, &value)) {
		sw_register_set(trace->registers, target, value);
	}
}

static void sw_trace_move(struct sw_trace *trace)
{
	const struct sw_instruction *move = &trace->instruction;
	sw_addr sum;

	if (!sw_operand_sum(trace->walk->given.cpu, move, trace->registers, &sum))
		trace->registers->known &= ~(1U << move->target);
	else if (move->loads)
		sw_trace_load(trace, move->target, sum);
	else
		sw_register_set(trace->registers, move->target, sum);
}

static void sw_trace_pop(struct sw_trace *trace, unsigned target, sw_addr address)
{
	const struct sw_cpu *cpu = trace->walk->given.cpu;

	sw_register_set(trace->registers, cpu->sp, address + cpu->word_size);
	sw_trace_load(trace, target, address);
}

static sw_bool sw_trace_branch(struct sw_trace *trace)
{
	const struct sw_instruction *branch = &trace->instruction;
	sw_addr next = trace->registers->pc + branch->length, taken;

	if (!sw_trace_visit(trace) || (branch->loads && !sw_spend(trace->walk, SW_READ_WORK)))
		return 0;
	if (!sw_destination(trace->walk, branch, SW_NULL, &taken)) {
		/* One of a switch's cases comes next. After an entry with no frame it is a stub. */
		if (!trace->first &&
		    trace->registers->values[trace->walk->given.cpu->sp] == trace->first_sp)
			return 0;
	} else if (branch->operation == SW_OP_JUMP) {
		next = taken;
	} else if (trace->goal &&
		   sw_trace_distance(trace, taken) < sw_trace_distance(trace, next)) {
		sw_trace_fork(trace, next);
		next = taken;
	} else {
		sw_trace_fork(trace, taken);
	}
	trace->registers->pc = next;
	return 1;
}

/* False where the path ends. */
static sw_bool sw_trace_execute(struct sw_trace *trace)
{
	const struct sw_cpu *cpu = trace->walk->given.cpu;
	const struct sw_instruction *instruction = &trace->instruction;
	struct sw_registers *registers = trace->registers;
	sw_addr *sp = &registers->values[cpu->sp];

	switch ((enum sw_operation)instruction->operation) {
	case SW_OP_OTHER:
	case SW_OP_CALL:
	case SW_OP_ALLOCATE: /* such a function restores sp from another register */
		break;
	case SW_OP_MOVE:
		sw_trace_move(trace);
		break;
	case SW_OP_ALIGN:
		*sp &= instruction->offset;
		break;
	case SW_OP_PUSH:
		*sp -= cpu->word_size;
		break;
	case SW_OP_POP:
		if (instruction->target == SW_NO_REGISTER)
			*sp += cpu->word_size;
		else
			sw_trace_pop(trace, instruction->target, *sp);
		break;
	case SW_OP_LEAVE:
		if (!sw_register_known(registers, cpu->fp))
			return 0;
		sw_trace_pop(trace, cpu->fp, registers->values[cpu->fp]);
		break;
	case SW_OP_JUMP:
	case SW_OP_BRANCH:
		return sw_trace_branch(trace);
	case SW_OP_RETURN:
	case SW_OP_TRAP:
		return 0;
	}
	registers->pc += instruction->length;
	return sw_register_known(registers, cpu->sp);
}

static void sw_trace_decode(struct sw_trace *trace)
{
	struct sw_walk *walk = trace->walk;
	sw_addr pc = trace->registers->pc, offset = pc - trace->window_start;

	if (offset >= trace->window_size || trace->window_size - offset < SW_CODE_WINDOW) {
		struct sw_code code;

		offset = 0;
		trace->window_start = pc;
		trace->window_size = 0;
		if (sw_spend(walk, SW_READ_WORK) &&
		    (sw_range_has(walk->frame.code.keys.range, pc, 1) ||
		     walk->given.ops->find_code(walk, pc, &code)))
			trace->window_size =
				(sw_u16)sw_read_code(walk, pc, trace->window, SW_TRACE_WINDOW);
	}
	walk->given.cpu->decode(walk->given.cpu, trace->window + offset,
				trace->window_size - (unsigned)offset, pc, &trace->instruction);
}

SW_API void sw_trace_start(struct sw_trace *trace, struct sw_walk *walk,
			   const struct sw_registers *first, struct sw_registers *registers,
			   sw_addr sp, sw_u16 steps)
{
	trace->walk = walk;
	trace->first = first;
	trace->registers = registers;
	trace->first_sp = sp;
	trace->goal = 0;
	trace->steps_left = steps;
	walk->frame.has_rule = 0;
	for (unsigned i = 0; i < SW_COUNT(walk->scratch.visited); i++)
		walk->scratch.visited[i] = 0;
	trace->window_start = 0;
	trace->window_size = 0;
	/* The first step finds a path that has ended, and takes up this one. */
	trace->instruction.operation = SW_OP_TRAP;
	trace->forks[0] = (struct sw_fork){ .pc = trace->registers->pc, .fp = SW_FORK_FIRST_FP };
	trace->fork_count = 1;
}

SW_API sw_bool sw_trace_next(struct sw_trace *trace)
{
	if (!trace->steps_left || !sw_spend(trace->walk, 1) ||
	    (!sw_trace_execute(trace) && !sw_trace_resume(trace)))
		return 0;
	trace->steps_left--;
	sw_trace_decode(trace);
	return 1;
}
