/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Frames of many shapes. VARIANT names this copy, and starts the names of its functions. */
#include <stdarg.h>

#include "variant.h"

#ifndef VARIANT
#define VARIANT plain
#endif
#define JOIN(a, b) a##_##b
#define EXPAND_AND_JOIN(a, b) JOIN(a, b)
#define OWN(name) EXPAND_AND_JOIN(VARIANT, name)

static volatile long one = 1;

static OPAQUE long OWN(leaf)(long value)
{
	return value + one;
}

static OPAQUE long OWN(leaf_with_frame)(long value)
{
	volatile long local[6];

	for (long i = 0; i < 2 * one; i++)
		local[i] = value;
	return local[1]; /* NOLINT(clang-analyzer-core.uninitialized.UndefReturn): one is 1 */
}

static OPAQUE long OWN(visit)(void *local, long value)
{
	value = OWN(leaf)(value);
	KEEP(local);
	return value;
}

/* Compilers put its prologue after the first test. */
static OPAQUE long OWN(returns_early)(const struct variant *next, long value)
{
	if (value < 0)
		return 0;
	return next->visit(0, value) + next->visit(0, value);
}

static OPAQUE long OWN(tail_calls)(const struct variant *next, long value)
{
	value = OWN(leaf_with_frame)(value);
	if (value & 1)
		return OWN(leaf)(value);
	return next->visit(0, value);
}

static OPAQUE long OWN(with_array)(const struct variant *next, long size)
{
	_Alignas(64) char aligned[64];
	char array[size];
	long sum = next->visit(array, 0) + next->visit(aligned, 0);

	KEEP(array);
	return sum;
}

static OPAQUE long OWN(large)(const struct variant *next)
{
	char local[70004];
	long value = next->visit(local, 0);

	KEEP(local);
	return value;
}

static OPAQUE long OWN(variadic)(const struct variant *next, ...)
{
	va_list arguments;
	long value;

	va_start(arguments, next);
	value = next->visit(0, va_arg(arguments, long));
	value += va_arg(arguments, long);
	va_end(arguments);
	return value;
}

static OPAQUE long OWN(many_registers)(const struct variant *next)
{
	long a = one, b = one, c = one, d = one, e = one, f = one, g = one, h = one, i = one;
	double real = (double)one;

	real *= (double)next->visit(0, 0);
	return a + (b ^ c) + d * e + (f | g) + h * i + (long)real;
}

static OPAQUE long OWN(switches)(const struct variant *next, long value)
{
	switch (value) {
	case 0:
		return OWN(leaf)(value) + 3;
	case 1:
		return one * 5;
	case 2:
		return next->visit(0, value) - 3;
	case 3:
		return one + one;
	case 4:
		return OWN(leaf)(one) ^ 2;
	default:
		return 0;
	}
}

static OPAQUE long OWN(recurses)(long depth) /* NOLINT(misc-no-recursion) */
{
	long below = depth ? OWN(recurses)(depth - 1) : 0;

	KEEP(below);
	return below + 1;
}

static long OWN(shapes)(const struct variant *next)
{
	return OWN(returns_early)(next, -one) + OWN(returns_early)(next, one) +
	       OWN(tail_calls)(next, one) + OWN(tail_calls)(next, 2 * one) +
	       OWN(with_array)(next, 100 * one) + OWN(large)(next) + OWN(variadic)(next, one, one) +
	       OWN(many_registers)(next) + OWN(switches)(next, one) + OWN(switches)(next, 2 * one) +
	       OWN(recurses)(2 * one);
}

static long OWN(descend)(const struct variant *const *rest, long (*bottom)(void))
{
	long levels = *rest ? (*rest)->descend(rest + 1, bottom) : bottom();

	KEEP(levels);
	return levels + 1;
}

/* No path from here returns, so only the prologue or a frame record shows the caller. */
static void OWN(finish)(void (*end)(int), int status)
{
	char local[24];

	KEEP(local);
	end(status);
	/* The compiler does not know that this traps, and so saves the return address. */
	__asm__ volatile("udf #0" : : "r"(local));
}

const struct variant VARIANT = { OWN(shapes), OWN(visit), OWN(descend), OWN(finish) };
