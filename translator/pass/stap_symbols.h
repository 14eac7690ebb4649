/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * stap generates stap_symbols.c, which lists the objects that a script needs and holds their unwind
 * data, symbols and lines. Tables replace that data, so this takes the list and strips the rest.
 */
#ifndef SW_TRANSLATOR_PASS_STAP_SYMBOLS_H
#define SW_TRANSLATOR_PASS_STAP_SYMBOLS_H

#include "util/memory.h"

#include <stdbool.h>
#include <stdio.h>

struct sw_stap_object {
	char *name;
	char *path;
};

struct sw_stap_objects {
	SW_VECTOR(struct sw_stap_object) list; /* each path once */
};

/* Lists the objects, and copies the file to `out` without unwind data, symbols and lines. */
void sw_strip_stap_symbols(FILE *in, FILE *out, struct sw_stap_objects *objects);

void sw_stap_objects_deinit(struct sw_stap_objects *objects);

#endif
