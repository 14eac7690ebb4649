/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Writes an address in the forms that SystemTap's _STP_SYM flags name, so that scripts get the text
 * that they always have. A line is first found in this CPU's cache, or made there, and then copied
 * to a string or to SystemTap's print buffer. Needs a running probe.
 */
#ifndef SW_TEXT_FORMAT_H
#define SW_TEXT_FORMAT_H

#include "../script.h"
#include "../symbolize.h"
#include "line_cache.h"

/* This CPU's, without any name that has gone stale. */
static __always_inline struct sw_line_cache *sw_lines(void);

/* These give a line that lasts until the next is made. */
static const struct sw_line *sw_make_line(struct sw_line_cache *cache, struct sw_line_key key,
					  int flags, struct sw_symbol_info *info, bool is_lasting);
static __always_inline const struct sw_line *sw_user_line(struct sw_line_cache *cache,
							  const struct sw_mapping *mapping,
							  unsigned long site, unsigned past,
							  int flags);
/* `name` has KSYM_NAME_LEN bytes. */
static __always_inline const struct sw_line *sw_kernel_line(struct sw_line_cache *cache,
							    unsigned long site, unsigned past,
							    int flags, char *name);

/* Gives the place after it. Null, with nothing written, unless it fits with room for a NUL. */
static __always_inline char *sw_put_line(char *next, char *end, const struct sw_line_cache *cache,
					 const struct sw_line *line, unsigned long address,
					 int flags);

/* Needs sw_stap_lock_printing. */
static __always_inline void sw_print_line(const struct sw_line_cache *cache,
					  const struct sw_line *line, unsigned long address,
					  int flags);

/* One line by itself, cut if need be. Prints if `text` is null. Gives the whole line's length. */
static int sw_write_line(char *text, size_t size, const struct sw_line_cache *cache,
			 const struct sw_line *line, unsigned long address, int flags);

#endif
