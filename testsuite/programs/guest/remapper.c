/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Marks COUNT times, beside a thread that maps, splits and unmaps memory. usage: remapper COUNT */
#include "mark.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL
#define KEPT 24

static void *keeps_mapping(void *unused)
{
	char *kept[KEPT] = { NULL };

	for (unsigned round = 0;; round++) {
		char **place = &kept[round * 7 % KEPT];

		if (*place)
			munmap(*place, 3 * PAGE);
		*place = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			      -1, 0);
		if (round % 2)
			mprotect(*place + PAGE, PAGE, PROT_READ);
	}
	return unused;
}

FRAME static void *keeps_marking(void *count)
{
	for (long i = atol(count); i > 0; i--)
		mark("remapper");
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t mapper, marker;

	pthread_create(&mapper, NULL, keeps_mapping, NULL);
	pthread_create(&marker, NULL, keeps_marking, argv[argc - 1]);
	pthread_join(marker, NULL);
	_exit(0);
}
