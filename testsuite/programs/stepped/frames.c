/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Frames of unusual shapes. Build with -fstack-clash-protection and lazy binding. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "stepped.h"

static int visits;

static OPAQUE void visit(void *local)
{
	KEEP(local);
	visits++;
}

static OPAQUE void aligned_beside_array(size_t size)
{
	_Alignas(128) char aligned[128];
	char array[size];

	visit(aligned);
	visit(array);
	KEEP(array);
}

#define FUNCTION_WITH_FRAME(name, size) \
	static OPAQUE void name(void)   \
	{                               \
		char local[size];       \
		visit(local);           \
		KEEP(local);            \
	}

FUNCTION_WITH_FRAME(frame_of_32_kib, 32 << 10)
FUNCTION_WITH_FRAME(frame_of_64_kib, 64 << 10)
FUNCTION_WITH_FRAME(frame_of_3_mib, 3 << 20)

static OPAQUE __attribute__((cold)) void rarely(void *local)
{
	visit(local);
}

static OPAQUE void with_cold_part(int rare)
{
	char local[40];

	if (rare) {
		rarely(local);
		rarely(local + 1);
	}
	visit(local);
	KEEP(local);
}

static OPAQUE int compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static OPAQUE void use_libc(void)
{
	const char *words[] = { "walk", "frame", "rule", "table", "stack", "guess" };
	struct timespec now;

	qsort(words, sizeof(words) / sizeof(*words), sizeof(*words), compare);
	clock_gettime(CLOCK_MONOTONIC, &now);
	printf("%s %g %d\n", words[0], strtod("2.5e10", NULL), now.tv_nsec >= 0);
}

static OPAQUE void fork_and_wait(void)
{
	pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the subject */

	if (!child)
		_exit(0);
	visits += waitpid(child, NULL, 0) == child;
}

static OPAQUE __attribute__((noreturn)) void ends_in_a_call(void)
{
	exit(visits == 9 ? 0 : 1);
}

int main(void)
{
	aligned_beside_array(10000);
	frame_of_32_kib();
	frame_of_64_kib();
	frame_of_3_mib();
	with_cold_part(1);
	use_libc();
	fork_and_wait();
	ends_in_a_call();
}
