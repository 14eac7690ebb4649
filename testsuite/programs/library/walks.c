/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Undamaged stacks of every shape. It is built and linked in many ways. */
#include "odd_frames.h"
#include "oracle.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>

enum { STACK_SIZE = 1 << 16 };

static volatile int agreed, disagreed;
static sigjmp_buf escape;

static NOINLINE void compare(void)
{
	if (agrees_with_glibc())
		agreed++;
	else
		disagreed++;
}

static void verdict(const char *name, int at_least)
{
	check(name, agreed >= at_least && !disagreed);
	agreed = disagreed = 0;
}

static NOINLINE void use(volatile char *bytes)
{
	bytes[0] = 1;
	compare();
	KEEP_FRAME();
}

#define FRAME_OF(name, size)               \
	static NOINLINE void name(void)    \
	{                                  \
		volatile char bytes[size]; \
                                           \
		use(bytes);                \
		KEEP_FRAME();              \
	}
FRAME_OF(medium_frame, 65000)
FRAME_OF(large_frame, 70000)
FRAME_OF(huge_frame, 3 << 20)

static NOINLINE void with_frame_pointer(void (*through)(void (*)(void)), size_t size)
{
	use(__builtin_alloca(size));
	through(compare);
	KEEP_FRAME();
}

static NOINLINE void realigned(size_t size)
{
	_Alignas(64) volatile char bytes[64];

	use(bytes);
	use(__builtin_alloca(size));
}

static NOINLINE __attribute__((noreturn)) void leave(void)
{
	compare();
	siglongjmp(escape, 1);
}

static NOINLINE void ends_in_call(void)
{
	leave();
}

static int order(const void *left, const void *right)
{
	compare();
	return *(const int *)left - *(const int *)right;
}

static void *in_thread(void *unused)
{
	compare();
	return unused;
}

/* On i386 libgcc goes on past the end, so here the program says what the stack holds. */
static void coroutine(void)
{
	const struct stack expected = { 2 - UNSEEN_BY_GLIBC, { NULL, RETURN_ADDRESS() } };

	if (all_walks_give(&expected))
		agreed++;
	else
		disagreed++;
}

static void on_signal(int number)
{
	compare();
	if (number == SIGUSR1)
		raise(SIGUSR2);
}

static void test_signals(stack_t stack, const char *name)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK };

	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR1);
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	verdict(name, 2);
}

#ifdef TRAP_FLAG
static void on_step(int number, siginfo_t *info, void *context)
{
	struct stapwind_frame frames[MAX_FRAMES];
	int count = stapwind_walk(context, frames, MAX_FRAMES, 0, NULL);
	struct stack theirs;

	(void)number, (void)info;
	compare();
	/* glibc starts two frames sooner: this one and the trampoline. */
	disagreed += TAKE(theirs, backtrace) != count + 2;
	for (int i = 0; i < count; i++)
		disagreed += frames[i].pc != theirs.pcs[i + 2];
}

static NOINLINE void set_flags(unsigned long flags)
{
	__asm__ volatile("push %0; .cfi_adjust_cfa_offset %c1; popf; .cfi_adjust_cfa_offset -%c1"
			 :
			 : "r"(flags), "i"(sizeof(flags))
			 : "cc", "memory");
}

/* These are first calls, so where binding is lazy they pass through the PLT and the resolver. */
static void test_every_instruction(void)
{
	struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };
	struct timespec now;

	sigaction(SIGTRAP, &action, NULL);
	set_flags(TRAP_FLAG);
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	srand48(now.tv_sec);
	set_flags(0);
	verdict("at every instruction, the vDSO's too", 30);
}
#endif

int main(int argc, char **argv)
{
	int numbers[] = { 3, 1, 4, 1, 5, 9, 2, 6 };
	char inner_stack[STACK_SIZE], *outer_stack = map_island(STACK_SIZE);
	pthread_t thread;

	(void)argv;
	compare();
	verdict("from main", 1);
	medium_frame();
	large_frame();
	huge_frame();
	verdict("large frames", 3);
	realigned((size_t)argc * 100);
	verdict("a realigned frame", 2);
	with_frame_pointer(call_with_odd_base, (size_t)argc * 100);
	with_frame_pointer(call_with_fp_moved, (size_t)argc * 100);
	verdict("frames that need another register", 4);
	if (!sigsetjmp(escape, 0))
		ends_in_call();
	verdict("a call as the last instruction", 1);
	qsort(numbers, sizeof(numbers) / sizeof(*numbers), sizeof(*numbers), order);
	verdict("through libc", 7);
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	verdict("in a thread", 1);
	test_signals((stack_t){ .ss_flags = SS_DISABLE }, "nested signals");
	test_signals((stack_t){ .ss_sp = inner_stack, .ss_size = STACK_SIZE },
		     "signal stack above");
	test_signals((stack_t){ .ss_sp = outer_stack, .ss_size = STACK_SIZE },
		     "signal stack below");
	run_on_stack(coroutine, outer_stack, STACK_SIZE);
	stapwind_register_stack(outer_stack, STACK_SIZE);
	run_on_stack(coroutine, outer_stack, STACK_SIZE);
	verdict("on a coroutine, registered or not", 2);
#ifdef TRAP_FLAG
	test_every_instruction();
#endif
	return 0;
}
