/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* 256 functions with frames of many sizes, which call each other in an order that a seed gives. */
#include "chain.h"

#ifndef FIXED_FRAMES
#define FIXED_FRAMES 0
#endif

typedef int link_fn(int depth, uint64_t seed, void (*leaf)(void));

static link_fn *const links[256];

#define LINK(number)                                                                             \
	static int link_##number(int depth, uint64_t seed, void (*leaf)(void))                   \
	{                                                                                        \
		volatile char fixed[8 + (number) % 23 * 8];                                      \
		/* One in eight needs its frame pointer. */                                      \
		volatile char *bytes =                                                           \
			(number) % 8 || FIXED_FRAMES ? fixed : __builtin_alloca(16 + seed % 64); \
                                                                                                 \
		bytes[0] = (char)(number);                                                       \
		return descend(depth - 1, seed, leaf) + bytes[0];                                \
	}
#define NAME(number) link_##number,
#define FOUR(X, digits) X(digits##0) X(digits##1) X(digits##2) X(digits##3)
#define SIXTEEN(X, digits) \
	FOUR(X, digits##0) FOUR(X, digits##1) FOUR(X, digits##2) FOUR(X, digits##3)
#define SIXTY_FOUR(X, digits) \
	SIXTEEN(X, digits##0) SIXTEEN(X, digits##1) SIXTEEN(X, digits##2) SIXTEEN(X, digits##3)
#define ALL(X) SIXTY_FOUR(X, 1) SIXTY_FOUR(X, 2) SIXTY_FOUR(X, 3) SIXTY_FOUR(X, 4)

static inline __attribute__((always_inline)) int descend(int depth, uint64_t seed,
							 void (*leaf)(void))
{
	seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
	if (depth)
		return links[seed >> 56](depth, seed, leaf);
	leaf();
	return 0;
}

ALL(LINK)

static link_fn *const links[256] = { ALL(NAME) };

int chain(int depth, uint64_t seed, void (*leaf)(void))
{
	return descend(depth, seed * 0x9e3779b97f4a7c15ULL, leaf);
}
