/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Gives an address its object, symbol and source line. Safe in any context with preemption off. The
 * strings belong to a table, a module or the caller's buffer, and last until the probe ends.
 */
#ifndef SW_SYMBOLIZE_H
#define SW_SYMBOLIZE_H

#include "objects.h"
#include "user/files.h"
#include "walker.h"

struct sw_symbol_info {
	const char *object; /* null if the address is in none */
	const char *object_base_name;
	unsigned long object_offset, object_size;
	const char *symbol; /* null if it is in none */
	unsigned long symbol_offset, symbol_size;
	/* Where the site is in a table, if that is not null. */
	const struct sw_table *table;
	const struct sw_span *span;
	u32 site;
	/* These are null and 0 until sw_add_source_line, as few forms show them. */
	u32 line;
	const char *source;
};

static void sw_add_source_line(struct sw_symbol_info *info);

/* `past` is how far the address to be printed lies past the site: 1 for a return address. */
static void sw_symbolize_in_table(const struct sw_table *table, const struct sw_span *span,
				  u64 offset, unsigned past, struct sw_symbol_info *info);

/* Any of the file, its object and the span may be null. */
static void sw_symbolize_in_file(const struct sw_file *file, const struct sw_object *object,
				 const struct sw_span *span, u64 file_offset, unsigned past,
				 struct sw_symbol_info *info);

/* The mapping may be null. */
static void sw_symbolize_user(const struct sw_mapping *mapping, unsigned long site, unsigned past,
			      struct sw_symbol_info *info);

/*
 * Code without a table is named by the kernel, into `name`, of KSYM_NAME_LEN bytes if not null.
 * False for generated code, whose name may change though no module comes or goes.
 */
static bool sw_symbolize_kernel(unsigned long address, unsigned past, char *name,
				struct sw_symbol_info *info);

#endif
