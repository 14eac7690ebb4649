/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A script's module should carry only what the script uses: one that prints no source lines needs
 * no line tables. This finds out what it uses by searching the C that stap generated.
 */
#ifndef SW_TRANSLATOR_PASS_NEEDS_H
#define SW_TRANSLATOR_PASS_NEEDS_H

#include <stdbool.h>
#include <stdio.h>

enum sw_need {
	SW_NEED_STACKS,
	SW_NEED_USER_STACKS,
	SW_NEED_SYMBOLS,
	SW_NEED_LINES,
	SW_NEED_IDS,
	SW_NEED_MIXED,
	SW_NEED_SAMPLER,
	SW_NEED_STOCK_MAPPINGS,
	SW_NEEDS
};

/* Adds what this file asks for. False, with errno, if it cannot be read. */
bool sw_find_needs(const char *path, bool needs[SW_NEEDS]);

/* Defines a macro, as 0 or 1, for each need that the runtime asks about. */
void sw_write_needs(FILE *out, const bool needs[SW_NEEDS]);

#endif
