/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Crashes in the way that its argument names. With CATCH_ITSELF it calls the library. */
#include "filter.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef CATCH_ITSELF
#include <stapwind.h>
#endif

#define NOINLINE __attribute__((noinline))

static int *volatile nowhere = (int *)16;
static volatile int zero;
static pthread_barrier_t together;

static inline __attribute__((always_inline)) void store(int *place)
{
	*place = 1; /* the fault */
}

static NOINLINE void fault(void)
{
	store(nowhere); /* the inlined call */
}

static NOINLINE int recurse(int depth)
{
	volatile char bytes[200];

	bytes[0] = (char)depth;
	return zero ? 0 : recurse(depth + 1) + bytes[0];
}

static NOINLINE void overflow(void)
{
	zero = recurse(0);
}

static void *overflowing_thread(void *unused)
{
#ifdef CATCH_ITSELF
	stapwind_catch_thread();
#endif
	overflow();
	return unused;
}

static void *faulting_thread(void *unused)
{
	pthread_barrier_wait(&together);
	fault();
	return unused;
}

static void *idle_thread(void *unused)
{
	return unused;
}

static void run_threads(void *(*run)(void *unused), unsigned count)
{
	pthread_t thread;

	pthread_barrier_init(&together, NULL, count);
	while (count--)
		pthread_create(&thread, NULL, run, NULL);
	pthread_join(thread, NULL);
}

static void overflow_in_thread(void)
{
	run_threads(overflowing_thread, 1);
}

static void fault_in_many_threads(void)
{
	run_threads(faulting_thread, 4);
}

/* malloc finds the damage, and aborts, with its lock held; it locks once there has been a thread.
 */
static NOINLINE void corrupt_heap(void)
{
	static char *volatile block;

	run_threads(idle_thread, 1);
	block = malloc(20000);
	memset(block, 0xff, malloc_usable_size(block) + 64);
	block = malloc(30000);
	zero = 0;
}

static NOINLINE void call_nowhere(void)
{
	((void (*)(void))nowhere)();
	zero = 0;
}

static NOINLINE void divide(void)
{
	zero = 100 / zero;
}

static void fault_without_fork(void)
{
	if (refuse_call(SYS_clone, EAGAIN))
		fault();
}

static void send_signal(void)
{
	kill(getpid(), SIGBUS);
}

static void fail_if_run(void)
{
	_exit(99);
}

static void own_handler(int number)
{
	_exit(number + 30);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = { { "fault", fault },
		     { "handled", fault },
		     { "overflow", overflow },
		     { "thread-overflow", overflow_in_thread },
		     { "threads", fault_in_many_threads },
		     { "heap", corrupt_heap },
		     { "null-call", call_nowhere },
		     { "divide", divide },
		     { "no-fork", fault_without_fork },
		     { "sent", send_signal } };

	if (!strcmp(argv[argc - 1], "handled"))
		signal(SIGSEGV, own_handler);
#ifdef CATCH_ITSELF
	stapwind_catch(STDERR_FILENO);
#endif
	pthread_atfork(fail_if_run, NULL, NULL);
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[argc - 1], ways[i].name))
			ways[i].run(); /* the call in main */
	return 3;
}
