/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#ifndef TEST_ODD_FRAMES_H
#define TEST_ODD_FRAMES_H

void call_with_rbx_frame(void (*function)(void));
void call_with_fp_in_rbx(void (*function)(void));
void call_without_data(void (*function)(void));
void call_on_bare_stack(void (*function)(void), void *end);

#endif
