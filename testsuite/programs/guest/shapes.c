/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Ordinary stack shapes that unwinders get wrong. Each case is called from main. */
#include "mark.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_SIZE (128L * 1024)

static sigjmp_buf escape;
static const char *volatile current_case;
static volatile int opaque = 100;

FRAME void leaf(const char *name)
{
	mark(name);
}

FRAME void middle(const char *name)
{
	leaf(name);
	STAY();
}

FRAME __attribute__((noreturn)) void never_returns(void)
{
	leaf("noreturn");
	siglongjmp(escape, 1);
}

FRAME void ends_in_call(void)
{
	never_returns();
}

FRAME void aligned_beside_array(int size)
{
	_Alignas(128) volatile char aligned[128];
	volatile char array[size];

	array[0] = aligned[0] = 1;
	middle("realigned");
	aligned[1] = array[0];
}

FRAME void huge_frame(void)
{
	volatile char bytes[3 << 20];

	bytes[0] = 1;
	leaf("huge");
	bytes[1] = bytes[0];
}

FRAME void large_frame(void)
{
	volatile char bytes[64 << 10];

	bytes[0] = 1;
	huge_frame();
	bytes[1] = bytes[0];
}

FRAME __attribute__((cold)) void rarely(void)
{
	leaf("cold");
	STAY();
}

FRAME int split(int value)
{
	if (value == 100) {
		rarely();
		value += opaque * opaque;
		rarely();
	}
	return value + opaque;
}

FRAME void recurse(int depth) /* NOLINT(misc-no-recursion): the shape under test */
{
	if (depth)
		recurse(depth - 1);
	else
		leaf("deep");
	STAY();
}

FRAME void *thread_function(void *name)
{
	middle(name);
	return NULL;
}

FRAME void forks(const volatile char *top_of_stack)
{
	if (!fork()) {
#ifdef __arm__
		/* This CPU faults on the first access to each page after a fork, and a probe must
		 * not. */
		while (top_of_stack >= (char *)__builtin_frame_address(0))
			(void)*top_of_stack--;
#endif
		middle("fork");
		_exit(0);
	}
	wait(NULL);
}

FRAME void handler(int number)
{
	leaf(current_case);
	if (number != SIGUSR1)
		siglongjmp(escape, 1);
}

FRAME void signals_itself(const char *name)
{
	current_case = name;
	kill(getpid(), SIGUSR1);
	STAY();
}

FRAME void on_alternate_stack(const char *name, void *memory)
{
	stack_t stack = { .ss_sp = memory, .ss_size = STACK_SIZE };

	sigaltstack(&stack, NULL);
	signals_itself(name);
	stack.ss_flags = SS_DISABLE;
	sigaltstack(&stack, NULL);
}

#if defined(__x86_64__) || defined(__i386__)
void faults_at_once(void);
__asm__(".text\n"
	"ends_deep: .cfi_startproc\n.cfi_def_cfa_offset 4096\nhlt\n.cfi_endproc\n"
	".type faults_at_once, @function\n"
	"faults_at_once: .cfi_startproc\nhlt\nret\n.cfi_endproc\n.size faults_at_once, 2\n");
#else
FRAME void faults_at_once(void)
{
	__asm__ volatile("udf #0");
}
#endif

FRAME void calls(const char *name, void (*volatile function)(void))
{
	current_case = name;
	function(); /* NOLINT(clang-analyzer-core.CallAndMessage): null is one of the cases */
	STAY();
}

FRAME void coroutine(void)
{
	middle("coroutine");
	STAY();
}

FRAME void runs_coroutine(void)
{
	static ucontext_t outside, inside;
	void **stack = malloc(STACK_SIZE);

	for (size_t i = 0; i < STACK_SIZE / sizeof(*stack); i++)
		stack[i] = __builtin_return_address(0);
	getcontext(&inside);
	inside.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE / 2 };
	inside.uc_link = &outside;
	makecontext(&inside, coroutine, 0);
	swapcontext(&outside, &inside);
	free(stack);
}

/* The vDSO leaves this clock to the kernel. */
FRAME void reads_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	STAY();
}

/* Marks with its own frame record overwritten: word 0 is the caller's fp, 1 the return address. */
FRAME void damaged(const char *name, int word, void *junk)
{
	void *volatile *record = __builtin_frame_address(0);
	void *saved = record[word];

	record[word] = junk ? junk : (void *)record;
	leaf(name);
	record[word] = saved;
}

FRAME void keeps_frame_pointer(const char *name, int word, void *junk)
{
	volatile char array[opaque];

	array[0] = 1;
	damaged(name, word, junk);
	array[1] = array[0];
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };
	static char low_stack[STACK_SIZE];
	char high_stack[STACK_SIZE];
	pthread_t thread;

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGILL, &action, NULL);
	middle("plain");
	if (!sigsetjmp(escape, 1))
		ends_in_call();
	aligned_beside_array(opaque);
	large_frame();
	split(opaque);
	recurse(300);
	pthread_create(&thread, NULL, thread_function, "thread");
	pthread_join(thread, NULL);
	forks((const char *)argv);
	signals_itself("signal");
	on_alternate_stack("low stack", low_stack);
	on_alternate_stack("high stack", high_stack);
	if (!sigsetjmp(escape, 1))
		calls("first byte", faults_at_once);
	if (!sigsetjmp(escape, 1))
		calls("null call", NULL);
	runs_coroutine();
	reads_clock();
#ifndef __arm__ /* its frame records have several layouts */
	keeps_frame_pointer("junk return", 1, low_stack);
	keeps_frame_pointer("cycle", 0, NULL);
	keeps_frame_pointer("wild frame", 0, (void *)-4096L);
#endif
	return 0;
}
