/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Stands in for the reader of CTF. An event is its kind and detail, its process and thread, a step
 * in time, and the fields of that kind.
 */
#include "calls.h"

#include "calls/report/ctf.h"
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

/* Some views grow with the square of this. */
#define MAX_EVENTS 400
#define DAMAGE 0xff
#define HUGE_TIME (1ULL << 52)

static struct input trace;

/* Any bits may be set, yet a mutation often makes a value that is already in use. */
static uint64_t take_value(struct input *input)
{
	uint64_t low = take_number(input, 2), high = (uint64_t)(int16_t)take_number(input, 2);

	return low + (high << take_number(input, 1) % 64);
}

static void take_list(struct input *input, struct sw_event_list *list)
{
	size_t count = take_number(input, 1);

	for (list->count = 0; list->count < count && input->size; list->count++)
		list->items[list->count] = take_value(input);
}

static char *take_text(struct input *input)
{
	struct input bytes = take_bytes(input, take_number(input, 1));
	char *text = strndup((const char *)bytes.bytes, bytes.size);

	drop(bytes);
	return text;
}

static void take_call(struct input *input, struct sw_event *event)
{
	event->addr = take_value(input);
	event->call_site = take_value(input);
	event->id = take_value(input);
	if (event->detail != SW_DETAIL_FAST)
		return;
	event->call_site = 0;
	if (event->kind == SW_EVENT_EXIT)
		event->addr = 0;
}

static void take_fields(struct input *input, struct sw_event *event)
{
	switch (event->kind) {
	case SW_EVENT_ENTRY:
	case SW_EVENT_EXIT:
		take_call(input, event);
		break;
	case SW_EVENT_GAP:
		event->end = event->time + take_value(input);
		event->lost = take_value(input);
		event->lost_packets = take_number(input, 1) & 1;
		break;
	case SW_EVENT_NODES:
		event->id = take_value(input);
		take_list(input, &event->parents);
		take_list(input, &event->frames);
		break;
	case SW_EVENT_OBJECT:
	case SW_EVENT_FULL_TREE:
		event->id = take_value(input);
		event->start = take_value(input);
		event->size = take_value(input);
		event->bias = take_value(input);
		event->is_never_unloaded = take_number(input, 1);
		take_list(input, &event->build_id);
		event->path = take_text(input);
		break;
	case SW_EVENT_LOAD:
		event->start = take_value(input);
		event->size = take_value(input);
		event->is_relocated = take_number(input, 1);
		event->path = take_text(input);
		break;
	case SW_EVENT_BUILD_ID:
		event->start = take_value(input);
		take_list(input, &event->build_id);
		break;
	case SW_EVENT_PROCESS_NAME:
		event->process_name = take_text(input);
		break;
	}
}

/* As in the real reader, texts last only for their event, and other kinds' fields are stale. */
bool sw_ctf_read(const char *folder, sw_event_handler *handle, void *context)
{
	struct sw_event event = { 0 };
	struct input input = trace;
	bool goes_on = true;

	for (unsigned count = 0; goes_on && input.size && count < MAX_EVENTS; count++) {
		unsigned type = take_number(&input, 1), task = take_number(&input, 1);

		if (type == DAMAGE)
			return !sw_fail("%s: the trace is truncated or damaged", folder);
		event.kind = type >= 248 ? SW_EVENT_FULL_TREE : type % 8;
		event.detail = type / 8 % 3;
		event.pid = task >> 4;
		event.tid = task & 0xf;
		event.time += take_value(&input);
		take_fields(&input, &event);
		goes_on = handle(context, &event);
		free((void *)event.path);
		free((void *)event.process_name);
		event.path = event.process_name = NULL;
	}
	return true;
}

static bool add_up(void *context, const struct sw_event *event)
{
	struct trace_summary *summary = context;

	summary->entries += event->kind == SW_EVENT_ENTRY;
	summary->exits += event->kind == SW_EVENT_EXIT;
	summary->gaps += event->kind == SW_EVENT_GAP;
	summary->has_huge_times |= event->time >= HUGE_TIME;
	return true;
}

struct trace_summary use_as_trace(struct input input)
{
	struct trace_summary summary = { 0 };

	trace = input;
	summary.is_damaged = !sw_ctf_read("", add_up, &summary);
	return summary;
}
