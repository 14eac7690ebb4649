/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The test finds the lines that it expects by their comments. */
#include "mark.h"

volatile int calls;

FRAME void target(void)
{
	calls++; /* in target */
}

FRAME void recurse(int depth) /* NOLINT(misc-no-recursion): the shape under test */
{
	if (depth)
		recurse(depth - 1);
	else
		mark("deep");
	STAY();
}

FRAME void caller(void)
{
	target(); /* in caller */
	STAY();
}

int main(void)
{
	caller(); /* in main */
	recurse(900);
	return 0;
}
