/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* variant.c is compiled many ways into one program. Each copy calls into the next. */
#ifndef VARIANT_H
#define VARIANT_H

#include "../stepped/stepped.h"

struct variant {
	/* Runs every shape of frame, with the next variant's `visit` below. */
	long (*shapes)(const struct variant *next);
	long (*visit)(void *local, long value);
	/* Goes down through the rest of the variants, and calls `bottom` there. */
	long (*descend)(const struct variant *const *rest, long (*bottom)(void));
	void (*finish)(void (*end)(int), int status);
};

#endif
