/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Spends its time in `spin`, below three frames that a profiler should show. */
#include "testsuite/programs/stepped/stepped.h"

#define ROUNDS 3000000

static volatile int total;

static OPAQUE void spin(void)
{
	for (int i = 0; i < ROUNDS; i++)
		total += i;
}

#define CALLER(name, callee, size)    \
	static OPAQUE void name(void) \
	{                             \
		char local[size];     \
		callee();             \
		KEEP(local);          \
	}

CALLER(inner, spin, 12)
CALLER(middle, inner, 100)
CALLER(outer, middle, 40)

int main(void)
{
	outer();
	KEEP(&total);
	return 0;
}
