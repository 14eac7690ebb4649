/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Handlers on every kind of stack, nested, and after faults that leave no frame to stand on. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "stepped.h"

#define STACK_SIZE 65536

static sigjmp_buf escape;
static volatile int handled;

void faults_on_first_byte(void);
__asm__(".pushsection .text\n"
	".type faults_on_first_byte, @function\n"
	"faults_on_first_byte: .cfi_startproc; ud2; .cfi_endproc\n"
	".size faults_on_first_byte, 2\n"
	".popsection");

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

static void on_fault(int signal)
{
	handled++;
	siglongjmp(escape, signal);
}

static OPAQUE void survive(void (*function)(void))
{
	if (!sigsetjmp(escape, 1))
		function(); /* NOLINT(clang-analyzer-core.CallAndMessage): null on purpose */
	KEEP(function);
}

static OPAQUE void take_signals(void)
{
	raise(SIGUSR1);
	survive(faults_on_first_byte);
	survive(NULL);
	survive((void (*)(void))(void *)&escape);
}

static OPAQUE void take_signals_on(void *memory)
{
	stack_t stack = { .ss_sp = memory, .ss_size = STACK_SIZE };

	if (sigaltstack(&stack, NULL))
		exit(1);
	take_signals();
	KEEP(memory);
}

int main(void)
{
	struct sigaction outer = { .sa_sigaction = on_outer, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	struct sigaction inner = { .sa_handler = on_inner };
	struct sigaction fault = { .sa_handler = on_fault, .sa_flags = SA_ONSTACK };

	sigaction(SIGUSR1, &outer, NULL);
	sigaction(SIGUSR2, &inner, NULL);
	sigaction(SIGSEGV, &fault, NULL);
	sigaction(SIGILL, &fault, NULL);
	take_signals();
	take_signals_on(
		mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return handled == 10 ? 0 : 1;
}
