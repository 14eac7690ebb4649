/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A second opinion on the translator. It builds a file's table, asks libdw for the rule at every
 * code address, and prints where the two differ and how much of the code the table covers.
 */
#ifndef SW_TRANSLATOR_INSPECT_CHECK_H
#define SW_TRANSLATOR_INSPECT_CHECK_H

#include "translator/translate.h"

/* Returns an exit status: a failure if a rule differs or the file cannot be read. */
int sw_check_file(const char *path, const struct sw_translate_options *options);

#endif
