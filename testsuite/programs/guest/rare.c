/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Loads a plug-in, waits until its standard input ends, and then has it mark once.
 * usage: rare NAME LIBRARY
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	void *library = argc == 3 ? dlopen(argv[2], RTLD_NOW) : NULL;

	if (!library)
		return 1;
	puts("loaded");
	fflush(stdout);
	while (getchar() != EOF)
		;
	((void (*)(const char *))dlsym(library, "entry"))(argv[1]);
	return 0;
}
