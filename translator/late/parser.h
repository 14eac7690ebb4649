/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Translates an untrusted file in a process of its own, which has no rights worth taking. */
#ifndef SW_TRANSLATOR_LATE_PARSER_H
#define SW_TRANSLATOR_LATE_PARSER_H

#include "runtime/late/protocol.h"
#include "util/memory.h"

#include <stdbool.h>

/* A struct sw_table_reply, then the table if there is one. */
struct sw_reply {
	SW_VECTOR(char) bytes;
};

/* Appends the table to a reply that holds only its header, or sets the header's error. */
void sw_parse_requested_file(const struct sw_table_request *request, struct sw_reply *reply);

/* Appends all that can be read. False on an error, or if it is more than a table can be. */
bool sw_reply_append(struct sw_reply *reply, int descriptor);

#endif
