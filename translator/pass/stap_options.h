/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the values of an option, such as -d, in a stap command line. It knows which of stap's
 * options take a value, so it never mistakes a value for an option.
 */
#ifndef SW_TRANSLATOR_PASS_STAP_OPTIONS_H
#define SW_TRANSLATOR_PASS_STAP_OPTIONS_H

/* The next value of a short option from *index on, or null; *index becomes that of its word. */
char *sw_next_stap_value(char **argv, int *index, char option);

#endif
