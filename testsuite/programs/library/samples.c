/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A timer interrupts leaves, prologues and epilogues, where glibc's walk may itself be wrong. The
 * section that the pc is in says what the stack must hold.
 */
#include "oracle.h"

#include <signal.h>

enum { SAMPLES = 600, PLACES = 3 };

#define IN_SECTION(name) __attribute__((noinline, section(#name)))
extern const char __start_in_leaf[], __stop_in_leaf[], __start_in_middle[], __stop_in_middle[];

static struct stack outer;
static void *volatile returns[2]; /* from leaf, and from middle */
static volatile int samples, wrong, seen[PLACES], is_looping;

static IN_SECTION(in_leaf) void leaf(volatile char *byte)
{
	volatile char bytes[40];

	bytes[0] = *byte; /* NOLINT(clang-analyzer-core.uninitialized.Assign): any value will do */
	*byte = bytes[0];
}

/* It names no variable, since on i386 that would take a call. */
static IN_SECTION(in_middle) void middle(size_t size, void (*callee)(volatile char *byte),
					 void *volatile *place)
{
	*place = RETURN_ADDRESS();
	callee(__builtin_alloca(size));
	KEEP_FRAME();
}

static void note_return(volatile char *unused)
{
	(void)unused;
	returns[0] = RETURN_ADDRESS();
}

static bool is_right(const struct stack *stack, int start)
{
	const char *pc = stack->pcs[start];
	int inner = pc >= __start_in_leaf && pc < __stop_in_leaf       ? 2
		    : pc >= __start_in_middle && pc < __stop_in_middle ? 1
								       : 0;
	struct stack rest = { .count = stack->count - start - inner };

	seen[inner]++;
	if (rest.count < 1)
		return false;
	for (int i = 1; i <= inner; i++)
		if (stack->pcs[start + i] != returns[1 - inner + i])
			return false;
	memcpy(rest.pcs, stack->pcs + start + inner, (size_t)rest.count * sizeof(void *));
	return same_callers(&rest, &outer);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
	struct stapwind_frame frames[MAX_FRAMES];
	struct stack stack = { 0 };

	(void)number, (void)info;
	if (is_looping) {
		stack.count = stapwind_walk(context, frames, MAX_FRAMES, 0, NULL);
		for (int i = 0; i < stack.count; i++)
			stack.pcs[i] = frames[i].pc;
		wrong += !is_right(&stack, 0);
		/* From here there are two more frames: this one and the trampoline. */
		wrong += TAKE(stack, stapwind_backtrace) < 3 || !is_right(&stack, 2);
	}
	if (++samples < SAMPLES)
		ualarm(300, 0);
}

static NOINLINE void loop(void)
{
	static void (*volatile callee)(volatile char *byte) = note_return;
	static __typeof__(middle) *volatile call_middle =
		middle; /* so that it is not specialized */

	TAKE(outer, backtrace);
	ualarm(300, 0);
	while (samples < SAMPLES) {
		call_middle(16, callee, &returns[1]);
		callee = leaf;
		is_looping = true;
	}
	KEEP_FRAME();
}

int main(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_sigaction = on_timer, .sa_flags = SA_SIGINFO },
		  NULL);
	loop();
	printf("%d wrong, of %d in the loop, %d in its callee and %d in the leaf\n", wrong, seen[0],
	       seen[1], seen[2]);
	check("in leaves, prologues and epilogues", !wrong && seen[1] && seen[2]);
	return 0;
}
