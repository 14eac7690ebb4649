/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs the copies of variant.c that VARIANTS lists, as X(name) X(name).... With "crash" it faults
 * below all of them, and with "thread" it does so in another thread.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "variant.h"

#ifndef VARIANTS
#define VARIANTS X(plain)
#endif

#define SUM_OF_SHAPES 28

#define X(name) extern const struct variant name;
VARIANTS
#undef X
#define X(name) &(name),
static const struct variant *const variants[] = { VARIANTS NULL };
#define COUNT (sizeof(variants) / sizeof(variants[0]) - 1)

static long *volatile nowhere;

static long rest(void)
{
	return 0;
}

static long crash(void)
{
	return *nowhere;
}

static void *crash_in_thread(void *unused)
{
	variants[0]->descend(variants + 1, crash);
	return unused;
}

static void finish_next(int status)
{
	static unsigned done;

	if (done == COUNT)
		exit(status);
	variants[done++]->finish(finish_next, status);
	KEEP(status);
}

int main(int argc, char **argv)
{
	pthread_t thread;
	int status;

	if (argc > 1 && !strcmp(argv[1], "thread"))
		return pthread_create(&thread, NULL, crash_in_thread, NULL) ||
		       pthread_join(thread, NULL);
	status = variants[0]->descend(variants + 1, argc > 1 ? crash : rest) != COUNT;
	for (unsigned i = 0; i < COUNT; i++)
		status |= variants[i]->shapes(variants[(i + 1) % COUNT]) != SUM_OF_SHAPES;
	finish_next(status);
}
