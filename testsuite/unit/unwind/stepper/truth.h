/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The true call stack, kept by watching the tracee run. It uses no table and no part of the core.
 */
#ifndef TEST_TRUTH_H
#define TEST_TRUTH_H

#include "tracee.h"

/* Runs one instruction, or enters a signal handler. False once the program has exited. */
bool truth_step(void);

/* Of the marks, only SW_MARK_EXACT_PC is set. */
void truth_stack(struct stack *stack);

#endif
