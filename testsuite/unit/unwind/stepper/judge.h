/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Compares walks of the stopped tracee with its true stack, and keeps the tallies. */
#ifndef TEST_JUDGE_H
#define TEST_JUDGE_H

#include "tracee.h"

/* Walks with every table, through the hot loop and through the general step. */
void judge_tables(const struct stack *truth);

/* Walks without the table of each object on the stack in turn, and without any. */
void judge_fallback(const struct stack *truth, bool show_mistakes);

/* Walks with every table, and guesses where there is none. */
void judge_guesses(const struct stack *truth, bool show_mistakes);

/*
 * Prints a Tcl list a line:
 *   KIND PLACE COUNT REASON CALLEE
 *      PLACE is the last true frame. KIND is `false` if the next one was exact, `short` if there
 *      was no next for REASON, `sp` if the next was true but its sp was not, and `differs` if
 *      the hot loop and the general step disagreed.
 *   sps COUNT
 *      Callers whose sp was compared with the truth.
 *   method NAME COUNT
 *      Exact frames that were true.
 *   hidden OBJECT stacks N right N true N reported N found N work N most_work N
 */
void print_verdicts(void);

#endif
