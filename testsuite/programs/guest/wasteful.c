/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Something for each example script to find. */
#include "mark.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept;

FRAME void leaks(void)
{
	kept = malloc(12345);
}

FRAME void tidies_up(void)
{
	kept = realloc(calloc(100, 1000), 110000);
	free(kept);
}

FRAME void computes(void)
{
	for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC;)
		for (int i = 0; i < 1000000; i++)
			STAY();
}

FRAME void dozes(void)
{
	usleep(500000);
	STAY();
}

int main(void)
{
	/* Volatile, so that the loop is not unrolled into three call sites. */
	for (volatile int i = 0; i < 3; i++) {
		leaks();
		tidies_up();
		dozes();
	}
	computes();
	return 0;
}
