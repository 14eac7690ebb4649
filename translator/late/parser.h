/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * While a script runs, its module may ask the table helper for the table of a file that a process
 * has mapped: a late table. Any user may have written that file, so it is translated in a child
 * process that has no capabilities, can write no file, and has limits on time and memory.
 */
#ifndef SW_TRANSLATOR_LATE_PARSER_H
#define SW_TRANSLATOR_LATE_PARSER_H

#include "runtime/late/protocol.h"
#include "util/memory.h"

#include <stdbool.h>

/* A struct sw_table_reply, then the table if there is one. */
struct sw_reply {
	SW_VECTOR(char) bytes;
};

/* What the search for a file's debug file has found. */
struct sw_debug_finding {
	sw_u64 stamp[5]; /* its device, inode, size, and change time in s and ns; or zeroes */
	char skipped[sizeof((struct sw_table_reply){ 0 }.skipped_debug_file)];
};

/* Searches as the parser will, and with its rights. False if the search could not be made. */
bool sw_find_requested_debug_file(const struct sw_table_request *request,
				  struct sw_debug_finding *finding);

/* Appends the table to a reply that holds only its header, or sets the header's error. */
void sw_parse_requested_file(const struct sw_table_request *request, struct sw_reply *reply);

/* Appends all that can be read. False on an error, or if it is more than a table can be. */
bool sw_reply_append(struct sw_reply *reply, int descriptor);

#endif
