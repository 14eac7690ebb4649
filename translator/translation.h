/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a caller asks of the translator, and what it gets back. The stages of the translator share
 * these types; translate.h has the functions.
 */
#ifndef SW_TRANSLATOR_TRANSLATION_H
#define SW_TRANSLATOR_TRANSLATION_H

#include "util/message.h"

#include <stdbool.h>
#include <stddef.h>

/* All zeroes asks for rules alone, from the file alone, in silence. */
struct sw_translate_options {
	bool symbols;
	bool lines;
	bool find_debug_file;
	bool dwarf_only; /* leaves out the other sources, for comparing with a DWARF reader */
	const char *debug_path; /* as elfutils takes it; null for ":.debug:/usr/lib/debug" */
	/* Gets each fault that costs only part of the table. The message starts with the name. */
	void (*warn)(void *context, const char *message);
	void *warn_context;
};

struct sw_translation {
	void *bytes;		     /* from malloc, verified; null after a failure */
	size_t size;		     /* a multiple of 8 */
	size_t derived_bytes;	     /* of code whose rules come from the code itself */
	char error[SW_MESSAGE_SIZE]; /* after a failure: "NAME: cause" */
};

#endif
