/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Knows nothing of libstapwind. Prints its stack's depth, intact and then with a junk fp. */
#include <execinfo.h>
#include <stdio.h>

#ifdef __arm__
#define SAVED_FP (-1) /* in gcc's ARM code */
#else
#define SAVED_FP 0
#endif

static __attribute__((noinline)) void print_depth(int smash)
{
	void *pcs[64], **record = (void **)__builtin_frame_address(0) + SAVED_FP,
		       *saved = record[0];
	int count;

	*(void *volatile *)record = smash ? (void *)8 : saved;
	count = backtrace(pcs, 64);
	*(void *volatile *)record = saved;
	printf("%d %d\n", count, pcs[1] == __builtin_return_address(0));
	fflush(stdout);
}

int main(void)
{
	print_depth(0);
	print_depth(1);
	return 0;
}
