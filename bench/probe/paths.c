/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reaches a mark by many call paths, 36 frames below main.
 * usage: paths random COUNT    every frame is one of 64 functions, drawn anew each time
 *        paths tree COUNT      the paths share 31 frames, then fan out tenfold five times
 */
#include "testsuite/programs/guest/mark.h"

#include <stdlib.h>
#include <string.h>

#define DEPTH 36
#define FUNCTIONS 64
#define FAN_OUT 10
#define FAN_LEVELS 5

static unsigned char path[DEPTH];
static void (*const functions[FUNCTIONS])(int);

/* Their frames differ in size, and every fourth needs a frame pointer. */
#define FUNCTION(high, low)                                                          \
	FRAME static void function_##high##low(int depth)                            \
	{                                                                            \
		volatile char bytes[0##high##low * 8 + 8 + ((low) % 4 ? 0 : depth)]; \
                                                                                     \
		bytes[0] = 0;                                                        \
		if (depth < DEPTH)                                                   \
			functions[path[depth]](depth + 1);                           \
		else                                                                 \
			mark("path");                                                \
		bytes[1] = bytes[0];                                                 \
	}
#define POINTER(high, low) function_##high##low,
#define EIGHT(X, high) \
	X(high, 0) X(high, 1) X(high, 2) X(high, 3) X(high, 4) X(high, 5) X(high, 6) X(high, 7)
#define ALL(X)      \
	EIGHT(X, 0) \
	EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)

ALL(FUNCTION)
static void (*const functions[FUNCTIONS])(int) = { ALL(POINTER) };

int main(int argc, char **argv)
{
	long count = argc == 3 ? atol(argv[2]) : 0;

	for (long i = 0; i < count; i++) {
		long digits = i;

		if (!strcmp(argv[1], "random"))
			for (int depth = 0; depth < DEPTH; depth++)
				path[depth] = (unsigned char)(random() % FUNCTIONS);
		else
			for (int depth = DEPTH - FAN_LEVELS; depth < DEPTH;
			     depth++, digits /= FAN_OUT)
				path[depth] = (unsigned char)(digits % FAN_OUT);
		functions[path[0]](1);
	}
	return 0;
}
