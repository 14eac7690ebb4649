/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Makes random calls and leaves them in every way, and writes down its own stack as it goes: a line
 * of time and names, before each call and after each return, in a file for each thread.
 *
 * usage: wander FOLDER mixed|storm|plain ROUNDS [COMMAND [quit]]
 * It runs the command half way through, deep in its stack; then, with "quit", it dies at once.
 * If the variable CONSUMER is set, it first stops that process.
 */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TRACED extern "C" __attribute__((noinline))
#define INLINED extern "C" inline __attribute__((always_inline))

enum { MAX_DEPTH = 512, COROUTINES = 2, THREADS = 3, STACK_SIZE = 1 << 18 };

struct truth {
	const char *names[MAX_DEPTH];
	int depth;
	sigjmp_buf *landing;
	bool catches;
};

struct coroutine {
	ucontext_t context;
	truth stack;
};

static const char *folder, *command;
static bool is_mixed, quits;
static int rounds;
static thread_local FILE *diary;
static thread_local truth own_stack, *stack;
static thread_local unsigned seed;
static thread_local ucontext_t scheduler;
static thread_local coroutine coroutines[COROUTINES], *running;
static thread_local bool in_handler;

UNTRACED static void note(char change)
{
	timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	fprintf(diary, "%ld.%09ld %c ", now.tv_sec, now.tv_nsec, change);
	for (int i = 0; i < stack->depth; i++)
		fprintf(diary, "%s%s", i ? ";" : "", stack->names[i]);
	fputc('\n', diary);
}

UNTRACED static void open_diary()
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/%d", folder, gettid());
	diary = fopen(path, "we");
	if (!diary)
		abort();
}

struct expected_call {
	UNTRACED explicit expected_call(const char *name)
	{
		stack->names[stack->depth++] = name;
		note('+');
	}
	UNTRACED ~expected_call()
	{
		stack->depth--;
		note('-');
	}
};

#define CALL(function, ...)                     \
	do {                                    \
		expected_call guard(#function); \
		function(__VA_ARGS__);          \
	} while (0)

TRACED void t_a(int fuel);
TRACED void t_b(int fuel);
TRACED void t_odd(int fuel);

INLINED void t_inner(int fuel)
{
	CALL(t_a, fuel - 1);
}

INLINED void t_outer(int fuel)
{
	CALL(t_inner, fuel);
	if (rand_r(&seed) % 2)
		CALL(t_b, fuel / 2);
}

TRACED void t_a(int fuel)
{
	if (fuel > 0)
		CALL(t_b, fuel - 1);
	if (fuel > 0 && is_mixed && rand_r(&seed) % 3 == 0)
		CALL(t_odd, fuel - 1);
}

TRACED void t_b(int fuel)
{
	volatile char *varied = (char *)alloca(16 + rand_r(&seed) % 256);

	varied[0] = 0;
	if (fuel > 0 && is_mixed && rand_r(&seed) % 4 == 0)
		CALL(t_outer, fuel - 1);
	else if (fuel > 0)
		CALL(t_a, fuel - 1);
}

/* Its frame's address is in a register that cached rules do not follow. */
TRACED void t_aligned(int fuel)
{
	alignas(64) volatile char aligned[64];
	volatile char *varied = (char *)alloca(fuel + 1);

	aligned[0] = varied[0] = 0;
	CALL(t_a, fuel / 2);
}

TRACED void t_land(int fuel)
{
	truth before = *stack;
	sigjmp_buf landing;

	if (!sigsetjmp(landing, 1)) {
		/* Some jumps pass this one by, so that they must tell equal functions apart. */
		if (!stack->landing || rand_r(&seed) % 2)
			stack->landing = &landing;
		CALL(t_a, fuel);
	}
	*stack = before;
	in_handler = false;
	note('=');
}

TRACED void t_catch(int fuel)
{
	truth before = *stack;

	stack->catches = true;
	try {
		CALL(t_a, fuel);
	} catch (int) {
	}
	*stack = before;
	CALL(t_b, 0);
}

TRACED void t_handler(int)
{
	CALL(t_a, 4);
}

UNTRACED static int compare(const void *, const void *)
{
	CALL(t_b, 2);
	return 0;
}

UNTRACED static void switch_to(coroutine *next)
{
	coroutine *from = running;

	running = next;
	stack = next ? &next->stack : &own_stack;
	note('=');
	swapcontext(from ? &from->context : &scheduler, next ? &next->context : &scheduler);
}

TRACED void t_odd(int fuel)
{
	bool could_catch = stack->catches;
	int pair[2] = { 0, 0 }, choice = rand_r(&seed) % 8;

	if (choice == 0 && !in_handler) {
		CALL(t_land, fuel);
	} else if (choice == 1 && stack->landing) {
		siglongjmp(*stack->landing, 1);
	} else if (choice == 2) {
		CALL(t_catch, fuel);
	} else if (choice == 3 && stack->catches) {
		throw 1;
	} else if (choice == 4 && !in_handler) {
		expected_call guard("t_handler");

		stack->catches = false;
		in_handler = true;
		raise(SIGUSR1);
		in_handler = false;
	} else if (choice == 5) {
		stack->catches = false;
		qsort(pair, 2, sizeof(*pair), compare);
	} else if (choice == 6 && running && !in_handler) {
		switch_to(NULL);
	} else if (choice == 7) {
		CALL(t_aligned, fuel);
	}
	stack->catches = could_catch;
}

TRACED void t_coroutine()
{
	for (;;) {
		CALL(t_land, 9);
		switch_to(NULL);
	}
}

UNTRACED static void start_coroutine()
{
	CALL(t_coroutine);
}

TRACED void t_fork()
{
	fflush(diary);
	pid_t child = fork();

	if (child) {
		waitpid(child, NULL, 0);
		CALL(t_b, 12);
		return;
	}
	/* Parent and child now make different nodes under the same numbers. */
	open_diary();
	CALL(t_catch, 11);
	fflush(diary);
	_exit(0);
}

TRACED void t_pause(int depth)
{
	if (depth) {
		CALL(t_pause, depth - 1);
		return;
	}
	fflush(diary);
	unsetenv("LD_PRELOAD");
	if (system(command) != 0)
		abort();
	if (quits)
		_exit(0);
	CALL(t_a, 3);
}

TRACED void t_work(bool is_first)
{
	for (int round = 0; round < rounds; round++) {
		CALL(t_land, is_mixed ? 10 : round % 24);
		if (is_mixed)
			switch_to(&coroutines[round % COROUTINES]);
		if (is_first && command && round == rounds / 2)
			CALL(t_pause, 5);
	}
	if (is_first && is_mixed) {
		CALL(t_fork);
		CALL(t_b, 20);
	}
}

UNTRACED static void *run_thread(void *number)
{
	/* For the first thread this is above the frames that a signal interrupts. */
	char near[STACK_SIZE / 4];
	stack_t alternate = { number ? malloc(sizeof(near)) : near, 0, sizeof(near) };

	seed = 1 + (unsigned)(size_t)number;
	stack = &own_stack;
	open_diary();
	if ((size_t)number % 2 == 0)
		sigaltstack(&alternate, NULL);
	for (coroutine &each : coroutines) {
		getcontext(&each.context);
		each.context.uc_stack = { malloc(STACK_SIZE), 0, STACK_SIZE };
		makecontext(&each.context, start_coroutine, 0);
	}
	CALL(t_work, !number);
	fclose(diary);
	return NULL; // NOLINT(clang-analyzer-unix.Malloc): the signal stack stays in use
}

/* It comes at any instruction, the preload's own included, and is in no diary. */
TRACED void t_tick(int)
{
}

UNTRACED static void handle(int number, void (*handler)(int))
{
	struct sigaction action = {};

	action.sa_handler = handler;
	action.sa_flags = SA_RESTART | (number == SIGUSR1 ? SA_ONSTACK : 0);
	sigaction(number, &action, NULL);
}

// NOLINTNEXTLINE(bugprone-exception-escape): t_odd throws only under t_catch
UNTRACED int main(int argc, char **argv)
{
	const itimerval often = { { 0, 200 }, { 0, 200 } }, never = {};
	const char *consumer = getenv("CONSUMER");
	pthread_t threads[THREADS] = {};

	if (consumer && *consumer)
		kill(atoi(consumer), SIGSTOP);
	folder = argv[1];
	is_mixed = !strcmp(argv[2], "mixed");
	rounds = atoi(argv[3]);
	command = argv[4];
	quits = argc > 5;
	handle(SIGUSR1, t_handler);
	handle(SIGALRM, t_tick);
	if (!strcmp(argv[2], "storm"))
		setitimer(ITIMER_REAL, &often, NULL);
	for (size_t i = 0; is_mixed && i < THREADS; i++)
		pthread_create(&threads[i], NULL, run_thread, (void *)(i + 1));
	run_thread(NULL);
	setitimer(ITIMER_REAL, &never, NULL);
	for (size_t i = 0; is_mixed && i < THREADS; i++)
		pthread_join(threads[i], NULL);
}
