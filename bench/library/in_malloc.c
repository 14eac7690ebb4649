/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Preloaded into a real program, holds the contest in each malloc, as a heap profiler would. */
#include "contest.h"

#include <errno.h>
#include <stdbool.h>

void *__libc_malloc(size_t size);

/* Only for the first thread. */
static __thread bool is_open __attribute__((tls_model("initial-exec")));

#ifdef COLD
/* As a sampling profiler meets them: stacks far apart, and nothing of its own left in L1 or L2. */
static bool is_due(void)
{
	enum { PERIOD = 199, SWEPT = 4 << 20, LINE = 64 };
	static volatile char other_data[SWEPT];
	static unsigned long mallocs;

	if (++mallocs % PERIOD)
		return false;
	for (size_t i = 0; i < SWEPT; i += LINE)
		other_data[i] = 1;
	return true;
}
#else
static bool is_due(void)
{
	return true;
}
#endif

void *malloc(size_t size)
{
	if (is_open && is_due()) {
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
