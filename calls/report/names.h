/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Symbolizes the addresses in a trace. A trace repeats a few addresses millions of times, so each
 * is looked up once and kept. Equal functions are one struct, which lets the report compare them by
 * pointer.
 */
#ifndef SW_CALLS_REPORT_NAMES_H
#define SW_CALLS_REPORT_NAMES_H

#include "calls/report/ctf.h"
#include "objfile/symbolizer.h"
#include "util/intern.h"
#include "util/memory.h"

struct sw_traced_file {
	const char *path;
	const char *build_id; /* empty if unknown */
	struct sw_symbolizer *symbolizer;
};

/* A file as one process had it loaded. */
struct sw_module {
	uint64_t start, size, bias;
	uint32_t file;
	bool is_never_unloaded;
};

struct sw_modules {
	struct sw_module *items;
	size_t count, capacity;
};

struct sw_function {
	const char *name; /* printable; equal names are one pointer */
	const char *symbol, *source;
	uint64_t address; /* as linked, of some code of it */
	uint32_t file;
	uint32_t number; /* dense from 0 */
	bool is_named;	 /* else the name is only an address, of which a function has many */
};

/* The functions that are active at an address: the one that holds it, then those inlined. */
struct sw_place {
	bool has_lines; /* without them, inlined functions do not show */
	unsigned count;
	struct sw_place_frame {
		const struct sw_function *function;
		unsigned line;
	} frames[];
};

/* All zeroes is empty. All that it gives out lives as long as it does. */
struct sw_names {
	struct sw_interner texts, file_keys, function_keys, place_keys;
	SW_VECTOR(struct sw_traced_file) files;
	SW_VECTOR(struct sw_function *) functions;
	SW_VECTOR(struct sw_place *) places;
};

void sw_names_deinit(struct sw_names *names);

/* `build_id` may be null. */
uint32_t sw_names_file(struct sw_names *names, const char *path,
		       const struct sw_event_list *build_id);

/* The last module that covers an address, or null. */
const struct sw_module *sw_module_at(const struct sw_modules *modules, uint64_t address,
				     bool only_never_unloaded);

/* `module` may be null. */
const struct sw_place *sw_names_place(struct sw_names *names, const struct sw_module *module,
				      uint64_t address);

/* What stands in a stack to say that frames are missing there. */
const struct sw_function *sw_names_note(struct sw_names *names, const char *text);

/* Allows for debug information, which may lack the scope and parameters that a symbol has. */
bool sw_is_same_function(const struct sw_function *inlined, const struct sw_function *symbol);

#endif
