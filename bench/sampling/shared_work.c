/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * shared_work THREADS: they share a fixed amount of work, deep in a stack. Prints its nanoseconds.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MAX_THREADS 4

static long threads;

__attribute__((noinline)) static void descends(int depth) /* NOLINT(misc-no-recursion) */
{
	if (depth)
		descends(depth - 1);
	for (long i = 0; !depth && i < 400000000 / threads; i++)
		__asm__ volatile("");
}

static void *works(void *unused)
{
	descends(36);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t ids[MAX_THREADS];
	struct timespec start, end;

	threads = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	if (threads < 1 || threads > MAX_THREADS)
		return 2;
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < threads; i++)
		pthread_create(&ids[i], NULL, works, NULL);
	for (long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
	return 0;
}
