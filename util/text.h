/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Prints untrusted text safely. Names and paths come from the program under study and may hold any
 * bytes, so these escape whatever could upset a terminal, XML or JSON.
 */
#ifndef SW_UTIL_TEXT_H
#define SW_UTIL_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A copy to free: valid UTF-8 that is safe on a terminal and in XML. Other bytes become \xHH. */
char *sw_printable(const char *text);

/* These write the printable form: as it is, escaped for XML, and as a JSON string or null. */
void sw_put_text(FILE *out, const char *text);
void sw_put_xml(FILE *out, const char *text);
void sw_put_json(FILE *out, const char *text);

/* As sw_warn, in the printable form. */
void sw_warn_printable(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reads a whole number from 0 to `max`, and nothing else: no sign, no space. */
bool sw_parse_number(const char *text, int base, uint64_t max, uint64_t *number);

#endif
