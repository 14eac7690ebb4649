/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Turns the addresses of one object into function names, inlined frames and lines. It allocates,
 * reads files and may ask a debuginfod server, so it is for reports and not for signal handlers.
 */
#ifndef SW_OBJFILE_SYMBOLIZER_H
#define SW_OBJFILE_SYMBOLIZER_H

#include "objfile/locate.h"
#include "objfile/site.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct sw_symbolizer;

/* Never fails: without the object's file, or its debug file, every address is FILE+0xADDRESS. */
struct sw_symbolizer *sw_symbolizer_create(const struct sw_wanted_object *wanted);

/*
 * The same for a file that is already located, if `path` is not null. That need not stay valid.
 * `name` stands for FILE.
 */
struct sw_symbolizer *sw_symbolizer_create_for_file(const char *name, const char *path,
						    const char *sysroot);

void sw_symbolizer_destroy(struct sw_symbolizer *symbolizer);

/* Null if a file is in use; else a line that names the file and says why not. */
const char *sw_symbolizer_problem(const struct sw_symbolizer *symbolizer);

/* Takes an address as linked. For a return address pass the byte before it: see sw_frame_site. */
void sw_symbolize(struct sw_symbolizer *symbolizer, uint64_t address, struct sw_site *site);

/* For an address that has been symbolized, and has no name. Its unwind data has the bounds. */
uint64_t sw_function_start(struct sw_symbolizer *symbolizer, uint64_t address);

/* Where the first segment of code starts, rounded down to its alignment. All zeroes if unknown. */
struct sw_code_start {
	uint64_t offset, address; /* in the file, and as linked */
};

struct sw_code_start sw_symbolizer_code_start(struct sw_symbolizer *symbolizer);

/* The offset in the file of an address as linked, or that address if it is not known. */
uint64_t sw_symbolizer_offset_of(struct sw_symbolizer *symbolizer, uint64_t address);

/* These give the address as linked of: a byte of code in the file, a section, a symbol. */
bool sw_symbolizer_file_offset(struct sw_symbolizer *symbolizer, uint64_t offset,
			       uint64_t *address);
bool sw_symbolizer_section(struct sw_symbolizer *symbolizer, const char *name, uint64_t *address);
bool sw_symbolizer_symbol(struct sw_symbolizer *symbolizer, const char *name, uint64_t *address);

/* As sw_symbolizer_file_offset, for one segment. False if the byte is not code of that segment. */
bool sw_code_address(const GElf_Phdr *segment, uint64_t offset, uint64_t *address);

/* As in "add (inlined) at shop.c:12 in libshop.so". The object's path may be null. */
void sw_put_frame(FILE *out, const struct sw_source_frame *frame, bool inlined, const char *object);

#endif
