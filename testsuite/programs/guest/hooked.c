/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Functions for return probes: recursive, with tail calls, and left by longjmp. */
#include "mark.h"

#include <setjmp.h>

static jmp_buf escape;

FRAME void leaf(const char *name)
{
	mark(name);
}

FRAME void hooked_recursion(int depth) /* NOLINT(misc-no-recursion): the shape under test */
{
	if (depth)
		hooked_recursion(depth - 1);
	else
		leaf("recursion");
	STAY();
}

FRAME void hooked_tail_callee(void)
{
	leaf("tail call");
	STAY();
}

FRAME void hooked_tail_caller(void)
{
	hooked_tail_callee();
}

FRAME void hooked_jumper(int depth) /* NOLINT(misc-no-recursion): the shape under test */
{
	static volatile int jumps = 1;

	if (depth)
		hooked_jumper(depth - 1);
	else if (jumps)
		longjmp(escape, 1);
	STAY();
}

FRAME void hooked_catcher(void)
{
	if (!setjmp(escape))
		hooked_jumper(3);
	leaf("after longjmp");
	STAY();
}

FRAME void hooked_outer(void)
{
	hooked_recursion(3);
	hooked_tail_caller();
#ifndef __arm__ /* whose kernel sends later returns astray after a longjmp */
	hooked_catcher();
#endif
	STAY();
}

#ifdef __x86_64__
/* A frame pointer and no CFI, with a symbol on each instruction that a probe is put on. */
void bare_first(void);
__asm__(".text\n"
	".type bare_first, @function\nbare_first: push %rbp\n.size bare_first, 1\n"
	".type bare_second, @function\nbare_second: mov %rsp, %rbp\n.size bare_second, 3\n"
	".type bare_body, @function\nbare_body: xor %eax, %eax\npop %rbp\n.size bare_body, 3\n"
	".type bare_return, @function\nbare_return: ret\n.size bare_return, 1\n");

FRAME void calls_bare(void)
{
	bare_first();
	STAY();
}
#endif

int main(void)
{
	hooked_outer();
#ifdef __x86_64__
	calls_bare();
#endif
	return 0;
}
