/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Built twice, with two names of the same length, so that both builds have the same addresses. */
#ifndef NAME
#define NAME first
#endif

static __attribute__((noinline)) void NAME(void (*callback)(void))
{
	callback();
}

void plugin(void (*callback)(void))
{
	NAME(callback);
}
