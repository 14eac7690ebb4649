/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* How a C test reports to DejaGnu, and its seeded random numbers. */
#ifndef TEST_REPORT_H
#define TEST_REPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static inline bool check(const char *name, bool passed)
{
	printf("%s: %s\n", passed ? "PASS" : "FAIL", name);
	fflush(stdout);
	return passed;
}

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
	uint64_t mixed = *state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return mixed ^ mixed >> 31;
}

#endif
