/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Answers in text: the hottest functions, and the callers, callees and lines of one. A function has
 * one row, whether it was inlined or not, and guessed or not. A stack counts once in a total,
 * however often the function recurs in it.
 */
#ifndef SW_PROFILE_WRITERS_TABLES_H
#define SW_PROFILE_WRITERS_TABLES_H

#include "profile/profile.h"

#include <stdio.h>

/* Each table has at most `rows` rows. With a base, those that have changed most come first. */
void sw_print_functions(const struct sw_profile *profile, size_t rows, FILE *out);

/* These take a pattern. They print nothing, and give false, if no function matches. */
bool sw_print_neighbours(const struct sw_profile *profile, const char *function, size_t rows,
			 FILE *out);
bool sw_print_lines(const struct sw_profile *profile, const char *function, size_t rows, FILE *out);

#endif
