/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Dies in the way that its argument names, with two more threads at rest. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

/* In relay.c, which is a library. */
void relay(void (*function)(void));

static pthread_barrier_t started;
static int *volatile nowhere;
static void (*volatile no_function)(void);

static FRAME void rest(void)
{
	pthread_barrier_wait(&started);
	for (;;)
		pause();
}

static void *worker(void *unused)
{
	rest();
	return unused;
}

static FRAME void handler(int number)
{
	(void)number;
	abort();
}

INLINED void store(void)
{
	*nowhere = 1;
}

INLINED void update(void)
{
	store();
}

static FRAME void fault(void)
{
	update();
}

static FRAME void fault_with_handler(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	fault();
}

static FRAME void call_null(void)
{
	no_function();
}

static FRAME void fault_in_vdso(void)
{
	clock_getres(CLOCK_MONOTONIC, (struct timespec *)(nowhere + 4));
}

static FRAME void overflow(void)
{
	volatile char room[256];

	room[0] = 0;
	if (!room[0])
		overflow();
}

/* x86_64 code that has a frame pointer and calls its argument. */
static FRAME void call_through_jit(void)
{
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	printf("%lx %zx compiled loop\n", (unsigned long)page, sizeof(code));
	fflush(stdout);
	((void (*)(void (*)(void)))memcpy(page, code, sizeof(code)))(fault);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*die)(void);
	} ways[] = { { "fault", fault },       { "handler", fault_with_handler },
		     { "null", call_null },    { "vdso", fault_in_vdso },
		     { "overflow", overflow }, { "jit", call_through_jit } };
	pthread_t thread;

	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&thread, NULL, worker, NULL);
	pthread_create(&thread, NULL, worker, NULL);
	pthread_barrier_wait(&started);
	for (size_t i = 0; argc == 2 && i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			relay(ways[i].die);
	return 2;
}
