/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writes tables as C that needs no header and suits a kernel module. The caller checks ferror. */
#ifndef SW_TRANSLATOR_EMIT_H
#define SW_TRANSLATOR_EMIT_H

#include <stdio.h>

/* Any bytes, as a string literal: compilers read that far faster than a list of numbers. */
void sw_emit_literal(FILE *out, const void *bytes, size_t size);

/* Defines `static const unsigned char NAME[]`, 8-byte aligned. Its sizeof is size + 1. */
void sw_emit_table(FILE *out, const char *name, const void *bytes, size_t size);

#endif
