/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The step of stap's build that translates each object that the script names. It writes one C file,
 * which puts those tables and the unwinder's core into the script's module.
 */
#ifndef SW_TRANSLATOR_PASS_EMBED_H
#define SW_TRANSLATOR_PASS_EMBED_H

#include "translator/pass/needs.h"
#include "translator/pass/stap_symbols.h"

struct sw_target_kernel {
	const char *tree;
	const char *release;
	const char *cpus; /* the names of those whose code it runs, with spaces between */
};

/* An object that cannot be translated costs a warning. Returns the number of tables. */
size_t sw_embed_tables(FILE *out, const struct sw_stap_objects *objects, const bool needs[SW_NEEDS],
		       const struct sw_target_kernel *kernel);

#endif
