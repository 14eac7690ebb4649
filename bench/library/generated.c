/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The contest on stacks that differ from call to call. Its argument is chain.c as a library. */
#include "chain.h"
#include "contest.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

enum { DEPTH = 30, ROUNDS = 150, STACK_SIZE = 1 << 18 };

static __typeof__(chain) *descend = chain;
static void (*at_bottom)(void) = take_turn;

static void compete(void)
{
	for (int i = 0; i < ROUNDS * CALLS_IN_ROUND; i++)
		descend(DEPTH, (uint64_t)i, at_bottom);
}

static void *compete_in_thread(void *unused)
{
	compete();
	return unused;
}

static void on_signal(int number)
{
	(void)number;
	take_turn();
}

static void raise_signal(void)
{
	raise(SIGUSR1);
}

static void compete_on(void *stack)
{
	ucontext_t home, coroutine;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	coroutine.uc_link = &home;
	makecontext(&coroutine, compete, 0);
	swapcontext(&home, &coroutine);
}

int main(int argc, char **argv)
{
	void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
	static char stack[STACK_SIZE];
	pthread_t thread;

	if (!library)
		return 1;
	compete();
	print_result("program");
	pthread_create(&thread, NULL, compete_in_thread, NULL);
	pthread_join(thread, NULL);
	print_result("thread");
	descend = fixed_chain;
	compete();
	print_result("fixed frames only");
	descend = (__typeof__(chain) *)dlsym(library, "chain");
	compete();
	print_result("dlopen");

	descend = chain;
	compete_on(stack);
	print_result("unregistered stack");
	stapwind_register_stack(stack, STACK_SIZE);
	compete_on(stack);
	print_result("registered stack");
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	at_bottom = raise_signal;
	compete();
	print_result("signal handler");
	return 0;
}
