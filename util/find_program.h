/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Searches PATH as execvp does, to learn whether and where a program is installed without running
 * it.
 */
#ifndef SW_UTIL_FIND_PROGRAM_H
#define SW_UTIL_FIND_PROGRAM_H

#include <stdbool.h>

/* The file that execvp would run, from malloc, or null. Its path has a slash. */
char *sw_find_program(const char *name);

bool sw_has_program(const char *name);

#endif
