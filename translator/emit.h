/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes a table as C source, which is how it gets into a script's kernel module. The C needs no
 * header. The caller checks the stream with ferror.
 */
#ifndef SW_TRANSLATOR_EMIT_H
#define SW_TRANSLATOR_EMIT_H

#include <stdio.h>

/* Any bytes, as a string literal: compilers read that far faster than a list of numbers. */
void sw_emit_literal(FILE *out, const void *bytes, size_t size);

/* Defines `static const unsigned char NAME[]`, 8-byte aligned. Its sizeof is size + 1. */
void sw_emit_table(FILE *out, const char *name, const void *bytes, size_t size);

#endif
