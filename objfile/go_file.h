/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the table of a Go program or library in its ELF file, and names addresses with it. */
#ifndef SW_OBJFILE_GO_FILE_H
#define SW_OBJFILE_GO_FILE_H

#include "languages/go/pclntab.h"
#include "objfile/site.h"

#include <libelf.h>
#include <stdbool.h>

/* False if it has none. The table points into the file, which may be null. */
bool sw_find_go_table(Elf *elf, struct sw_go_table *table);

/* The bytes from an address as linked to the end of its section. */
struct sw_cursor sw_bytes_at_address(Elf *elf, sw_addr address);

/* Fills in all but the frames' `function`. False if the address is not in a Go function. */
bool sw_go_site(const struct sw_go_table *table, sw_addr address, struct sw_site *site);

#endif
