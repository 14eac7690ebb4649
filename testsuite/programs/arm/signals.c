/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Both kinds of signal frame, on both stacks, from a leaf and after a call through a bad pointer.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../stepped/stepped.h"

#define STACK_SIZE 65536

static volatile int handled;

static void on_inner(int signal)
{
	handled += signal == SIGUSR2;
}

static void on_outer(int signal, siginfo_t *info, void *context)
{
	KEEP(context);
	raise(SIGUSR2);
	handled += info->si_signo == signal;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	KEEP(context);
	handled += signal == SIGSEGV;
	mprotect(info->si_addr, 1, PROT_READ | PROT_EXEC);
}

/* A function that cannot be reached until the handler has run. */
static void *hidden_function(void)
{
	unsigned *code = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*code = sizeof(long) == 8 ? 0xd65f03c0 : 0xe12fff1e; /* ret, bx lr */
	mprotect(code, 1, PROT_NONE);
	return code;
}

static OPAQUE void faulting_leaf(const volatile char *byte)
{
	handled += *byte != 0;
}

static OPAQUE void take_signals(void)
{
	void (*function)(void) = hidden_function();

	raise(SIGUSR1);
	function();
	faulting_leaf(hidden_function());
	KEEP(function);
}

/* Without libc's restorer, a handler returns to the kernel's. */
static void drop_restorer(int signal)
{
	struct {
		void *handler;
		unsigned long flags;
		void *restorer;
		unsigned long long mask;
	} __attribute__((packed)) action;
	const unsigned long has_restorer = 0x04000000;

	syscall(SYS_rt_sigaction, signal, NULL, &action, sizeof(action.mask));
	action.flags &= ~has_restorer;
	syscall(SYS_rt_sigaction, signal, &action, NULL, sizeof(action.mask));
}

int main(void)
{
	struct sigaction outer = { .sa_sigaction = on_outer, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	struct sigaction fault = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	struct sigaction inner = { .sa_handler = on_inner };
	stack_t stack = { .ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE };

	sigaction(SIGUSR1, &outer, NULL);
	sigaction(SIGUSR2, &inner, NULL);
	sigaction(SIGSEGV, &fault, NULL);
	take_signals();
	sigaltstack(&stack, NULL);
	drop_restorer(SIGUSR1);
	drop_restorer(SIGUSR2);
	take_signals();
	return handled == 10 ? 0 : 1;
}
