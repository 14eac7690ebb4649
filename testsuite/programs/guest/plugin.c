/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A library whose builds differ in the name INNER and in the FRAME_SIZE of that function. */
#include "mark.h"

#ifndef FRAME_SIZE
#define FRAME_SIZE 100
#endif

FRAME static void INNER(const char *name)
{
	volatile char bytes[FRAME_SIZE];

	bytes[0] = 1;
	mark(name);
	bytes[1] = bytes[0];
}

void entry(const char *name)
{
	INNER(name);
	STAY();
}

FRAME static void *chooses(void)
{
	static const char name[] = "lazy binding";

	mark(name);
	return entry;
}

void bound_lazily(const char *name) __attribute__((ifunc("chooses")));
