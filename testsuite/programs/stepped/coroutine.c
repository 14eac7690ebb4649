/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A coroutine on a stack from malloc that is full of stale return addresses. */
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#include "stepped.h"

#define STACK_WORDS 4096
#define STALE_WORDS_ABOVE 64
#define SIGNAL_STACK_SIZE 65536

static ucontext_t outside, inside;
static volatile int turns;

static OPAQUE void *return_address(void)
{
	return __builtin_return_address(0);
}

static void on_signal(int signal)
{
	turns += signal == SIGUSR1;
}

static OPAQUE void descend(int depth)
{
	if (depth) {
		descend(depth - 1);
	} else {
		raise(SIGUSR1);
		swapcontext(&inside, &outside);
	}
	turns++;
}

static void run_inside(void)
{
	descend(3);
	turns++;
}

/* The handler's stack is part of the main one, and so lies above the coroutine's. */
int main(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };
	char above[SIGNAL_STACK_SIZE];
	stack_t alternate = { .ss_sp = above, .ss_size = sizeof(above) };
	void **stack;

	TOGGLE_STEPPING();
	stack = malloc((STACK_WORDS + STALE_WORDS_ABOVE) * sizeof(*stack));
	for (int i = 0; i < STACK_WORDS + STALE_WORDS_ABOVE; i++)
		stack[i] = return_address();
	sigaltstack(&alternate, NULL);
	sigaction(SIGUSR1, &action, NULL);
	TOGGLE_STEPPING();

	getcontext(&inside);
	inside.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_WORDS * sizeof(*stack) };
	inside.uc_link = &outside;
	makecontext(&inside, run_inside, 0);
	swapcontext(&outside, &inside);
	swapcontext(&outside, &inside);
	free(stack);
	return turns == 6 ? 0 : 1;
}
