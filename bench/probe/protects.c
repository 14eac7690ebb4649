/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Prints the least time-stamp ticks, which under QEMU's -icount are instructions, that it takes to
 * make a page executable, as a JIT does. usage: protects MAPPINGS
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <x86intrin.h>

#define PAGE 4096
#define ROUNDS 100

int main(int argc, char **argv)
{
	const long count = argc == 2 ? atol(argv[1]) : 0;
	unsigned long long least = ~0ULL;
	char *page = NULL;

	/* Neighbours that differ are not merged. */
	for (long i = 0; i < count; i++)
		page = mmap(NULL, PAGE, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	for (int round = 0; round < ROUNDS; round++) {
		unsigned long long before, cost;

		if (mprotect(page, PAGE, PROT_READ | PROT_WRITE))
			return 1;
		before = __rdtsc();
		mprotect(page, PAGE, PROT_READ | PROT_EXEC);
		cost = __rdtsc() - before;
		least = cost < least ? cost : least;
	}
	printf("%ld %llu\n", count, least);
	return 0;
}
