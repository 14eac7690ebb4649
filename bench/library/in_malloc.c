/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Preloaded into a real program, holds the contest in each malloc, as a heap profiler would. */
#include "contest.h"

#include <errno.h>
#include <stdbool.h>

void *__libc_malloc(size_t size);

/* Only for the first thread. */
static __thread bool is_open __attribute__((tls_model("initial-exec")));

void *malloc(size_t size)
{
	if (is_open) {
		is_open = false;
		take_turn();
		is_open = true;
	}
	return __libc_malloc(size);
}

__attribute__((constructor)) static void open_contest(void)
{
	is_open = true;
}

__attribute__((destructor)) static void close_contest(void)
{
	is_open = false;
	if (calls > 10UL * CALLS_IN_ROUND)
		print_result(program_invocation_short_name);
}
