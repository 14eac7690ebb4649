/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Times the unwinders on the stacks of whoever calls take_turn. They take short turns, so that all
 * meet the same load, and a call that does nothing measures the clock.
 */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <stapwind.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

/* With COLD, calls are far apart. The two walks would share what they learn, so glibc's is third.
 */
#ifdef COLD
enum { CALLS_IN_TURN = 1, CALLS_IN_ROUND = 256 };
int __backtrace(void **pcs, int max); /* libunwind takes over the plain name */
#define THIRD_WALK __backtrace
#else
enum { CALLS_IN_TURN = 128, CALLS_IN_ROUND = 2048 };
#define THIRD_WALK stapwind_backtrace_unchecked
#endif

enum { MAX_FRAMES = 512, MAX_ROUNDS = 4096 };
enum { NOTHING, LIBUNWIND, CHECKED, THIRD, CONTESTANTS };

static int do_nothing(void **pcs, int max)
{
	(void)pcs;
	return max;
}

static struct contestant {
	int (*backtrace)(void **pcs, int max);
	double ticks[MAX_ROUNDS], frames[MAX_ROUNDS];
} contestants[] = { { .backtrace = do_nothing },
		    { .backtrace = unw_backtrace },
		    { .backtrace = stapwind_backtrace },
		    { .backtrace = THIRD_WALK } };

static unsigned long calls;

static inline unsigned long long ticks(void)
{
	unsigned long long now;

	_mm_lfence();
	now = __rdtsc();
	_mm_lfence();
	return now;
}

static inline double nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void take_turn(void)
{
	struct contestant *next = &contestants[calls / CALLS_IN_TURN % CONTESTANTS];
	unsigned long round = calls / CALLS_IN_ROUND;
	static void *pcs[MAX_FRAMES];
	unsigned long long start;
	int count;

	if (round == MAX_ROUNDS)
		return;
	calls++;
	start = ticks();
	count = next->backtrace(pcs, MAX_FRAMES);
	next->ticks[round] += (double)(ticks() - start);
	next->frames[round] += count;
}

static int compare_doubles(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

/* The median round: the stacks differ between rounds, and other work disturbs some. */
static inline double ticks_per_frame(const struct contestant *contestant)
{
	static double costs[MAX_ROUNDS];
	size_t rounds = calls / CALLS_IN_ROUND;

	for (size_t i = 0; i < rounds; i++)
		costs[i] = (contestant->ticks[i] - contestants[NOTHING].ticks[i]) /
			   contestant->frames[i];
	qsort(costs, rounds, sizeof(*costs), compare_doubles);
	return costs[rounds / 2];
}

static inline double mean_depth(const struct contestant *contestant)
{
	double frames = 0;

	for (size_t i = 0; i < MAX_ROUNDS; i++)
		frames += contestant->frames[i];
	return frames * CONTESTANTS / (double)calls;
}

/* Prints a row of the table, and starts afresh. */
static inline void print_result(const char *name)
{
	double start = nanoseconds(), start_ticks = (double)ticks(), tick, cost[CONTESTANTS];

	nanosleep(&(struct timespec){ .tv_nsec = 20000000 }, NULL);
	tick = (nanoseconds() - start) / ((double)ticks() - start_ticks);
	for (int i = LIBUNWIND; i < CONTESTANTS; i++)
		cost[i] = ticks_per_frame(&contestants[i]) * tick;
	printf("%-22s %5.1f %5.1f %10.2f %8.2f %10.2f %7.2f\n", name,
	       mean_depth(&contestants[LIBUNWIND]), mean_depth(&contestants[CHECKED]),
	       cost[LIBUNWIND], cost[CHECKED], cost[THIRD], cost[LIBUNWIND] / cost[CHECKED]);
	fflush(stdout);
	for (int i = 0; i < CONTESTANTS; i++)
		contestants[i] = (struct contestant){ .backtrace = contestants[i].backtrace };
	calls = 0;
}

#endif
