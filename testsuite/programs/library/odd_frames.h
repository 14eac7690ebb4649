/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#ifndef TEST_ODD_FRAMES_H
#define TEST_ODD_FRAMES_H

/* Each calls its first argument. */

/* As the lazy-binding resolver: only a register other than sp and fp leads to the caller. */
void call_with_odd_base(void (*function)(void));
/* It keeps the caller's fp in another register. */
void call_with_fp_moved(void (*function)(void));
/* It has a frame record. Its first 32 bytes work at any address. */
void call_without_data(void (*function)(void));
/* Moves to the stack that ends there, and claims to have been called on it. */
void call_on_bare_stack(void (*function)(void), void *end);

#endif
