/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Spends its time entering and leaving functions that have uprobes, between two marks. */
#include "mark.h"

#include <time.h>

#define CPU_SECONDS 4

/* Its value looks like a return address, and the return trampoline pushes it. */
FRAME void *hooked_leaf(void)
{
	STAY();
	return (char *)hooked_leaf + 1;
}

/* Kernels differ in which nop they replace with a call. */
FRAME void probed_short_nop(void)
{
	__asm__ volatile(".byte 0x0f, 0x1f, 0x44, 0, 0");
}

FRAME void probed_long_nop(void)
{
	__asm__ volatile(".byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
}

FRAME void calls_probed(void)
{
	void *volatile value;

	mark("start");
	for (int i = 0; i < 1000; i++) {
		value = hooked_leaf();
		probed_short_nop();
		probed_long_nop();
	}
	(void)value;
	mark("stop");
}

int main(void)
{
	while (clock() < CPU_SECONDS * CLOCKS_PER_SEC)
		calls_probed();
	return 0;
}
