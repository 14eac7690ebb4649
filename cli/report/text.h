/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Names come from the program under study, so they may hold any bytes. */
#ifndef SW_REPORT_TEXT_H
#define SW_REPORT_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* A copy to free: valid UTF-8 that is safe on a terminal and in XML. Other bytes become \xHH. */
char *sw_printable(const char *text);

/* These write the printable form: as it is, escaped for XML, and as a JSON string or null. */
void sw_put_text(FILE *out, const char *text);
void sw_put_xml(FILE *out, const char *text);
void sw_put_json(FILE *out, const char *text);

struct sw_source_frame;

/* As in "add (inlined) at shop.c:12 in libshop.so". The object's path may be null. */
void sw_put_frame(FILE *out, const struct sw_source_frame *frame, bool inlined, const char *object);

/* As sw_warn, in the printable form. */
void sw_warn_printable(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
