/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * LTTng stores traces in the Common Trace Format (CTF). This reads the events that matter to a
 * report of calls, in the order of time, and gives each as a plain struct. It knows the events of
 * our preloads and of LTTng's own, so the rest of the report needs no knowledge of either, or of
 * libbabeltrace2.
 */
#ifndef SW_CALLS_REPORT_CTF_H
#define SW_CALLS_REPORT_CTF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sw_event_kind {
	SW_EVENT_ENTRY,
	SW_EVENT_EXIT,
	SW_EVENT_GAP,
	SW_EVENT_NODES,
	SW_EVENT_OBJECT,
	/* These three are from LTTng itself. */
	SW_EVENT_LOAD,
	SW_EVENT_BUILD_ID,
	SW_EVENT_PROCESS_NAME,
	SW_EVENT_FULL_TREE
};

/* How much an entry or exit says: the function, also its call site, or also its stack id. */
enum sw_detail { SW_DETAIL_FAST, SW_DETAIL_CALL_SITE, SW_DETAIL_STACK };

#define SW_EVENT_MAX_ITEMS 255

struct sw_event_list {
	size_t count;
	uint64_t items[SW_EVENT_MAX_ITEMS];
};

/* Only the members for its kind are set. */
struct sw_event {
	enum sw_event_kind kind;
	enum sw_detail detail;
	uint64_t time;		  /* nanoseconds on the trace's clock */
	uint64_t pid, tid;	  /* 0 if the trace lacks them */
	const char *process_name; /* may be null */

	uint64_t addr, call_site;
	uint64_t id; /* of a stack, a first node or an object; or a full tree's tag */

	/* A gap lies somewhere between `time` and `end`. */
	uint64_t end, lost;
	bool lost_packets;

	uint64_t start, size, bias, is_never_unloaded, is_relocated;
	const char *path;
	struct sw_event_list build_id, parents, frames;
};

/* Returns false to stop the reading. */
typedef bool sw_event_handler(void *context, const struct sw_event *event);

/* False after reporting a failure. A handler may call it again, for a reading of its own. */
bool sw_ctf_read(const char *folder, sw_event_handler *handle, void *context);

#endif
