/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#ifndef BENCH_CHAIN_H
#define BENCH_CHAIN_H

#include <stdint.h>

/* Calls `leaf` below `depth` frames. */
int chain(int depth, uint64_t seed, void (*leaf)(void));

/* The same, compiled with FIXED_FRAMES. */
int fixed_chain(int depth, uint64_t seed, void (*leaf)(void));

#endif
