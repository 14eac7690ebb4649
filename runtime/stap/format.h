/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes an address in the forms that SystemTap's _STP_SYM flags name, so that scripts get the text
 * that they always have. Needs a running probe.
 */
#ifndef SW_STAP_FORMAT_H
#define SW_STAP_FORMAT_H

#include "../symbolize.h"

/* Prints if `text` is null. Returns the length that the whole line needs, as snprintf does. */
static int sw_format_symbol(char *text, size_t size, unsigned long address, int flags,
			    const struct sw_symbol_info *info);

#endif
