/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* For the programs that the stepper runs. Each exits with 0 only if its shapes really ran. */
#ifndef STEPPED_H
#define STEPPED_H

#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline))
#endif

/* Makes the compiler keep an object in memory, and a call before this from being a tail call. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* The stepper runs at full speed from one of these to the next, in the same function. */
#define TOGGLE_STEPPING() __asm__ volatile("int3" : : : "memory")

#endif
