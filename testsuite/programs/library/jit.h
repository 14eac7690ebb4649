/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#ifndef TEST_JIT_H
#define TEST_JIT_H

#include <stapwind.h>

typedef long jit_function(void);

/* It must lie in executable memory. */
struct jit_unit {
	uint8_t code[256];
	uint8_t data[512];
	size_t code_size, data_size;
	enum stapwind_format format;
};

/* The terms are digits, `+`, `*`, and `f` for the value of `callee`. At most 14 may be pending. */
void jit_compile(struct jit_unit *unit, const char *expression, jit_function *callee,
		 enum stapwind_format format);

#endif
