/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Prints tables as text, for a person who wants to see what a walk will find. The file is either an
 * ELF file, which is translated first, or raw tables laid end to end.
 */
#ifndef SW_TRANSLATOR_INSPECT_DUMP_H
#define SW_TRANSLATOR_INSPECT_DUMP_H

#include "runtime/unwind/base.h"
#include "translator/translate.h"
#include "util/memory.h"

struct sw_dump_request {
	struct sw_translate_options options;
	SW_VECTOR(sw_addr) addresses; /* if there are any, only what holds there is printed */
	const char *path;
};

/* Returns an exit status, after reporting any failure. */
int sw_dump_tables(const struct sw_dump_request *request);

#endif
