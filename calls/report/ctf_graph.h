/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * libbabeltrace2 reads traces through a graph of components. This builds one that has a source for
 * each trace under a folder, merges their messages by time, and hands each to a function.
 */
#ifndef SW_CALLS_REPORT_CTF_GRAPH_H
#define SW_CALLS_REPORT_CTF_GRAPH_H

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

/* Returns false to stop the reading. The message lasts only for the call. */
typedef bool sw_message_handler(void *context, const bt_message *message);

/* False after reporting a failure. */
bool sw_ctf_read_messages(const char *folder, sw_message_handler *handle, void *context);

#endif
