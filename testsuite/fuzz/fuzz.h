/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the fuzz targets share. Each also checks its subject's contract, with assert. */
#ifndef FUZZ_H
#define FUZZ_H

#include "runtime/unwind/table/table.h"

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* What is left of an input. */
struct input {
	const uint8_t *bytes;
	size_t size;
};

/* Each target defines this. It can open only what is below files/ and what it has open. */
void fuzz(struct input input);

/* A little-endian number. Past the end of the input, bytes are 0. */
uint64_t take_number(struct input *input, unsigned size);

/* Up to `size` bytes in a block of their own, so that an overrun shows. Free them with drop. */
struct input take_bytes(struct input *input, size_t size);
void drop(struct input part);

const struct sw_cpu *take_cpu(struct input *input);

/* Replaces the file. */
void write_input(const char *path, struct input input);

/* These two give bytes to drop, with a NUL behind them. */
struct input read_output(const char *path);
struct input capture_output(int (*command)(int, char **), char **arguments, int *status);

size_t count_of(const char *text, struct input within);

/* The step relies on this, for the rules that it takes straight from a reader. */
void check_rule(const struct sw_cpu *cpu, const struct sw_rule *rule);

/* Looks up the span, rule, name and line of an address as linked, and reads the texts. */
void look_up(const struct sw_table *table, sw_addr address);

/* The same at the edges and in the middle of the first spans. */
void look_around(const struct sw_table *table);

#endif
