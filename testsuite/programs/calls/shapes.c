/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Small call trees with known shapes. usage: shapes WORD [ARGUMENT...] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "../library/move_text.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf landing;

NOINLINE void leaf(void)
{
}

static inline __attribute__((always_inline)) void wrapper(void)
{
	leaf();
}

NOINLINE void nap(void)
{
	usleep(20000);
	wrapper();
}

NOINLINE void a(int depth);

NOINLINE void b(int depth)
{
	if (depth)
		longjmp(landing, 1);
	a(1);
}

/* a calls b calls a calls b, which jumps back to the first a. */
NOINLINE void a(int depth)
{
	if (depth || !setjmp(landing))
		b(depth);
	leaf();
}

NOINLINE void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
}

NOINLINE int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

NOINLINE void load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*plugin)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(library, "plugin");

	printf("%p\n", (void *)plugin);
	plugin(leaf);
	dlclose(library);
}

/* Before the first event, at which the preload looks for the program's file. */
__attribute__((constructor, no_instrument_function)) static void move_text_if_asked(void)
{
	if (getenv("MOVE_TEXT"))
		move_text(MAP_SHARED);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "jump")) {
		a(0);
	} else if (!strcmp(argv[1], "load")) {
		for (int i = 2; i < argc; i++)
			load(argv[i]);
	} else if (!strcmp(argv[1], "recurse")) {
		for (int i = atoi(argv[3]); i > 0; i--)
			recurse(atoi(argv[2]));
	} else if (!strcmp(argv[1], "stall")) {
		kill(atoi(argv[2]), SIGSTOP);
		for (int i = 0; i < 1000; i++)
			recurse(4);
		kill(atoi(argv[2]), SIGCONT);
	} else if (!strcmp(argv[1], "fib")) {
		printf("%d\n", fib(atoi(argv[2])));
		fflush(stdout);
		if (argc > 3 && !fork())
			load(argv[3]);
		wait(NULL);
	} else if (!strcmp(argv[1], "wait")) {
		leaf();
		puts("waiting");
		fflush(stdout);
		pause();
	} else {
		nap();
		nap();
	}
	leaf();
	return 0;
}
