/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Prints the microseconds of the first call in a process and in a later thread, and the KiB that
 * each thread then costs. Its argument numbers the contestant.
 */
#include "chain.h"
#include "contest.h"

#include <pthread.h>

enum { DEPTH = 30, THREADS = 64 };

static int (*walk)(void **pcs, int max);
static pthread_barrier_t walked, measured;
static double elapsed;

static void time_call(void)
{
	void *pcs[64];
	double start = nanoseconds();

	walk(pcs, 64);
	elapsed = nanoseconds() - start;
}

static void *run_thread(void *unused)
{
	chain(DEPTH, 1, time_call);
	pthread_barrier_wait(&walked);
	pthread_barrier_wait(&measured);
	return unused;
}

static double resident_kib(void)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	char line[200];
	double kib = 0;

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "Anonymous: %lf", &kib) == 1)
			break;
	if (file)
		fclose(file);
	return kib;
}

int main(int argc, char **argv)
{
	double first, in_thread = 1e18, before;
	pthread_t thread;

	walk = contestants[argc > 1 ? strtoul(argv[1], NULL, 10) % CONTESTANTS : 0].backtrace;
	nanoseconds();
	chain(DEPTH, 1, time_call);
	first = elapsed;
	pthread_barrier_init(&walked, NULL, 2);
	pthread_barrier_init(&measured, NULL, THREADS + 1);
	before = resident_kib();
	for (int i = 0; i < THREADS; i++) {
		pthread_create(&thread, NULL, run_thread, NULL);
		pthread_barrier_wait(&walked);
		in_thread = elapsed < in_thread ? elapsed : in_thread;
	}
	printf("%.1f %.1f %.1f\n", first / 1e3, in_thread / 1e3,
	       (resident_kib() - before) / THREADS);
	return 0;
}
