/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keeps late tables from one run to the next. An entry is named after the inode and change time
 * that the kernel reported, so a file that claims another's build-id gets an entry of its own.
 * The name also says which debug file was found, so one that is installed later is used.
 * The cache only saves time: whatever goes wrong with it, the file is parsed again.
 */
#ifndef SW_TRANSLATOR_LATE_CACHE_H
#define SW_TRANSLATOR_LATE_CACHE_H

#include "translator/late/parser.h"

#include <stdbool.h>

/* Appends the table to a reply that holds only its header. */
bool sw_load_cached_table(int cache, const struct sw_table_request *request,
			  const struct sw_debug_finding *debug, struct sw_reply *reply);

void sw_store_cached_table(int cache, const struct sw_table_request *request,
			   const struct sw_debug_finding *debug, const struct sw_reply *reply);

#endif
