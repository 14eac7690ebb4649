/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A program with threads, to be built with a sanitizer. With an argument, a thread faults. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int *volatile nowhere = (int *)16;

#ifdef OWN_OPTIONS
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}
#endif

static __attribute__((noinline)) void *work(void *faults)
{
	void *volatile block = malloc(10);

	free(block);
	if (faults)
		*nowhere = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	for (int i = 0; i < 3; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, work, argc > 1 ? argv : NULL);
		pthread_join(thread, NULL);
	}
	puts("ran");
	return 0;
}
