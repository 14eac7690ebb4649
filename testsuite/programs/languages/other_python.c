/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Has the symbols of a Python of release VERSION, and waits: with an argument, in its loop. */
#include <stdio.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION 0
#endif

char runtime[4096] __asm__("_PyRuntime");
unsigned long version __asm__("Py_Version") = VERSION;
void loop(void) __asm__("_PyEval_EvalFrameDefault");

static void rest(void)
{
	puts("ready");
	fflush(stdout);
	pause();
}

void loop(void)
{
	rest();
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1)
		loop();
	else
		rest();
	return 0;
}
