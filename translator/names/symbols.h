/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The symbols that go into a table. An ELF file's symbols may overlap, share an address or lack a
 * size; a table needs one name for each range of addresses, and this makes that list. It also names
 * PLT entries, which have no symbols, and picks the anchors: the symbols by which a running kernel
 * finds where each span was loaded.
 */
#ifndef SW_TRANSLATOR_NAMES_SYMBOLS_H
#define SW_TRANSLATOR_NAMES_SYMBOLS_H

#include "translator/object.h"
#include "util/intern.h"

struct sw_named_range {
	sw_addr start;
	sw_u64 size;
	sw_u32 name; /* an offset among the strings */
};

typedef SW_VECTOR(struct sw_named_range) sw_named_ranges;

/* Sorted, not empty and not overlapping. */
sw_named_ranges sw_read_symbols(struct sw_object *object, struct sw_interner *strings);

/* Calls `found` for each entry of the PLT, with the name of the function that it leads to. */
void sw_find_plt_entries(const struct sw_elf_file *file,
			 void (*found)(void *context, const char *name, sw_addr start, sw_u64 size),
			 void *context);

/* Sets the anchor of each span that can have one. `spans` parallels the object's. */
void sw_find_anchors(struct sw_object *object, struct sw_interner *strings, struct sw_span *spans);

/* Makes a symbol the anchor of the span that holds it, if the object has one of that name. */
void sw_anchor_at(const struct sw_object *object, const char *name, struct sw_interner *strings,
		  struct sw_span *spans);

#endif
