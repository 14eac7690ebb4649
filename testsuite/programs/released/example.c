/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The program of the stored tables, traces and profiles. With an argument, it crashes in `leaf`. */
#include <signal.h>

static volatile int crashes;

__attribute__((noinline)) void leaf(void)
{
	if (crashes)
		raise(SIGSEGV);
}

__attribute__((noinline)) void descend(int levels)
{
	if (levels)
		descend(levels - 1);
	leaf();
}

int main(int argc, char **argv)
{
	(void)argv;
	crashes = argc > 1;
	descend(2);
	leaf();
	return 0;
}
