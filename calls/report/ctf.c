/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/ctf.h"

#include "calls/format.h"
#include "calls/report/ctf_graph.h"
#include "runtime/unwind/base.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <babeltrace2/babeltrace.h>
#include <stdlib.h>
#include <string.h>

#define NANOSECONDS 1000000000U
#define MAX_FIELDS 7
#define ABSENT UINT64_MAX

enum field_type { NUMBER, TEXT, LIST };

struct field {
	const char *name;
	enum field_type type;
	size_t offset; /* in struct sw_event */
};

/* clang-format off */
#define FIELD(name, type, member) { name, type, offsetof(struct sw_event, member) }
#define ADDR FIELD("addr", NUMBER, addr)
#define CALL_SITE FIELD("call_site", NUMBER, call_site)
#define STACK_ID FIELD("stack_id", NUMBER, id)
#define BUILD_ID FIELD("build_id", LIST, build_id)
#define BASE FIELD("baddr", NUMBER, start)
#define LOADED BASE, FIELD("memsz", NUMBER, size), FIELD("path", TEXT, path)
#define NODES FIELD("first_id", NUMBER, id), FIELD("parents", LIST, parents), \
	FIELD("frames", LIST, frames)
#define OBJECT FIELD("object_id", NUMBER, id), FIELD("start", NUMBER, start), \
	FIELD("size", NUMBER, size), FIELD("bias", NUMBER, bias), \
	FIELD("lasting", NUMBER, is_never_unloaded), BUILD_ID, FIELD("path", TEXT, path)
#define FULL_TREE FIELD("tag", NUMBER, id), FIELD("capacity", NUMBER, size)
#define ROBUST_1 SW_CALLS_ROBUST "1:"
#define FAST_1 SW_CALLS_FAST "1:"

/* Old traces must stay readable, so never remove an entry. */
static const struct schema {
	const char *name;
	enum sw_event_kind kind;
	enum sw_detail detail;
	struct field fields[MAX_FIELDS];
} schemas[] = {
	{ ROBUST_1 "entry", SW_EVENT_ENTRY, SW_DETAIL_STACK, { ADDR, CALL_SITE, STACK_ID } },
	{ ROBUST_1 "exit", SW_EVENT_EXIT, SW_DETAIL_STACK, { ADDR, CALL_SITE, STACK_ID } },
	{ ROBUST_1 "define_nodes", SW_EVENT_NODES, 0, { NODES } },
	{ ROBUST_1 "repeat_nodes", SW_EVENT_NODES, 0, { NODES } },
	{ ROBUST_1 "define_object", SW_EVENT_OBJECT, 0, { OBJECT } },
	{ ROBUST_1 "repeat_object", SW_EVENT_OBJECT, 0, { OBJECT } },
	{ ROBUST_1 "define_full_tree", SW_EVENT_FULL_TREE, 0, { FULL_TREE } },
	{ ROBUST_1 "repeat_full_tree", SW_EVENT_FULL_TREE, 0, { FULL_TREE } },
	{ FAST_1 "entry", SW_EVENT_ENTRY, SW_DETAIL_FAST, { ADDR } },
	{ FAST_1 "exit", SW_EVENT_EXIT, SW_DETAIL_FAST, { { 0 } } },
	{ "lttng_ust_cyg_profile:func_entry", SW_EVENT_ENTRY, SW_DETAIL_CALL_SITE,
	  { ADDR, CALL_SITE } },
	{ "lttng_ust_cyg_profile:func_exit", SW_EVENT_EXIT, SW_DETAIL_CALL_SITE,
	  { ADDR, CALL_SITE } },
	{ "lttng_ust_cyg_profile_fast:func_entry", SW_EVENT_ENTRY, SW_DETAIL_FAST, { ADDR } },
	{ "lttng_ust_cyg_profile_fast:func_exit", SW_EVENT_EXIT, SW_DETAIL_FAST, { { 0 } } },
	{ "lttng_ust_statedump:bin_info", SW_EVENT_LOAD, 0,
	  { LOADED, FIELD("is_pic", NUMBER, is_relocated) } },
	{ "lttng_ust_statedump:build_id", SW_EVENT_BUILD_ID, 0, { BASE, BUILD_ID } },
	{ "lttng_ust_statedump:procname", SW_EVENT_PROCESS_NAME, 0,
	  { FIELD("procname", TEXT, process_name) } },
	{ "lttng_ust_lib:load", SW_EVENT_LOAD, 0, { LOADED } },
	{ "lttng_ust_lib:build_id", SW_EVENT_BUILD_ID, 0, { BASE, BUILD_ID } },
};

static const struct field contexts[] = {
	FIELD("vpid", NUMBER, pid), FIELD("vtid", NUMBER, tid), FIELD("procname", TEXT, process_name)
};
/* clang-format on */

/* Where one class of event has its fields, so that no event needs a look-up by name. */
struct layout {
	const struct schema *schema; /* null if it is of no concern */
	uint64_t fields[MAX_FIELDS], contexts[SW_COUNT(contexts)];
	uint64_t pid; /* with a buffer for each process, the trace has it */
};

struct reader {
	const char *folder;
	sw_event_handler *handle;
	void *context;
	bool has_failed;
	struct sw_interner classes;
	SW_VECTOR(struct layout) layouts;
	struct sw_event event;
};

static bool has_type(const bt_field_class *class, enum field_type type)
{
	bt_field_class_type actual = bt_field_class_get_type(class);

	if (type == LIST)
		return bt_field_class_type_is(actual, BT_FIELD_CLASS_TYPE_ARRAY) &&
		       has_type(bt_field_class_array_borrow_element_field_class_const(class),
				NUMBER);
	return bt_field_class_type_is(actual, type == TEXT ? BT_FIELD_CLASS_TYPE_STRING
							   : BT_FIELD_CLASS_TYPE_INTEGER);
}

static uint64_t index_of(const bt_field_class *structure, const struct field *field)
{
	uint64_t count = structure ? bt_field_class_structure_get_member_count(structure) : 0;

	for (uint64_t i = 0; i < count; i++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(structure, i);

		if (!strcmp(bt_field_class_structure_member_get_name(member), field->name) &&
		    has_type(bt_field_class_structure_member_borrow_field_class_const(member),
			     field->type))
			return i;
	}
	return ABSENT;
}

static void refuse(struct reader *reader, const char *event, const char *why, const char *detail)
{
	char *name = sw_printable(event);

	sw_fail("%s: event %s %s%s", reader->folder, name, why, detail);
	free(name);
	reader->has_failed = true;
}

static bool is_later_version(const char *name, const char *provider)
{
	return !strncmp(name, provider, strlen(provider)) &&
	       strtoul(name + strlen(provider), NULL, 10) > strtoul(SW_CALLS_VERSION, NULL, 10);
}

static struct layout lay_out(struct reader *reader, const bt_event *event)
{
	const bt_event_class *class = bt_event_borrow_class_const(event);
	const char *name = bt_event_class_get_name(class) ? bt_event_class_get_name(class) : "";
	const bt_field_class *context =
		bt_stream_class_borrow_event_common_context_field_class_const(
			bt_event_class_borrow_stream_class_const(class));
	const bt_value *pid = bt_trace_borrow_environment_entry_value_by_name_const(
		bt_stream_borrow_trace_const(bt_event_borrow_stream_const(event)), "vpid");
	struct layout layout = { 0 };

	if (is_later_version(name, SW_CALLS_ROBUST) || is_later_version(name, SW_CALLS_FAST))
		refuse(reader, name, "is in the format of a later release", "");
	for (size_t i = 0; i < SW_COUNT(schemas); i++)
		if (!strcmp(schemas[i].name, name))
			layout.schema = &schemas[i];
	for (size_t i = 0; layout.schema && i < MAX_FIELDS && layout.schema->fields[i].name; i++) {
		layout.fields[i] = index_of(bt_event_class_borrow_payload_field_class_const(class),
					    &layout.schema->fields[i]);
		if (layout.fields[i] == ABSENT && !reader->has_failed)
			refuse(reader, name, "lacks its field ", layout.schema->fields[i].name);
	}
	for (size_t i = 0; i < SW_COUNT(contexts); i++)
		layout.contexts[i] = index_of(context, &contexts[i]);
	if (pid && bt_value_is_signed_integer(pid))
		layout.pid = (uint64_t)bt_value_integer_signed_get(pid);
	return layout;
}

static uint64_t number_in(const bt_field *field)
{
	return bt_field_class_type_is(bt_field_get_class_type(field),
				      BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
		       ? (uint64_t)bt_field_integer_signed_get_value(field)
		       : bt_field_integer_unsigned_get_value(field);
}

static void take_field(const bt_field *structure, uint64_t index, const struct field *field,
		       struct sw_event *event)
{
	const bt_field *value =
		bt_field_structure_borrow_member_field_by_index_const(structure, index);
	void *member = (char *)event + field->offset;
	struct sw_event_list *list = member;

	if (field->type == NUMBER) {
		*(uint64_t *)member = number_in(value);
	} else if (field->type == TEXT) {
		*(const char **)member = bt_field_string_get_value(value);
	} else {
		const uint64_t length = bt_field_array_get_length(value);

		list->count = length < SW_EVENT_MAX_ITEMS ? (size_t)length : SW_EVENT_MAX_ITEMS;
		for (size_t i = 0; i < list->count; i++)
			list->items[i] = number_in(
				bt_field_array_borrow_element_field_by_index_const(value, i));
	}
}

static uint64_t time_of(const bt_clock_snapshot *snapshot)
{
	uint64_t cycles = bt_clock_snapshot_get_value(snapshot);
	uint64_t rate =
		bt_clock_class_get_frequency(bt_clock_snapshot_borrow_clock_class_const(snapshot));
	long double time;

	if (rate == NANOSECONDS)
		return cycles;
	time = (long double)cycles * NANOSECONDS / rate;
	return time < 0x1p64L ? (uint64_t)time : UINT64_MAX;
}

static bool take_event(struct reader *reader, const bt_message *message)
{
	const bt_event *source = bt_message_event_borrow_event_const(message);
	uintptr_t class = (uintptr_t)bt_event_borrow_class_const(source);
	uint32_t number = sw_intern(&reader->classes, &class, sizeof(class));
	struct sw_event *event = &reader->event;
	const struct layout *layout;

	if (number == reader->layouts.count)
		*SW_PUSH(reader->layouts) = lay_out(reader, source);
	layout = &reader->layouts.items[number];
	if (!layout->schema || reader->has_failed)
		return false;
	event->kind = layout->schema->kind;
	event->detail = layout->schema->detail;
	event->pid = layout->pid;
	event->tid = event->addr = event->call_site = 0;
	event->process_name = NULL;
	event->is_relocated = true;
	if (bt_message_event_borrow_stream_class_default_clock_class_const(message))
		event->time =
			time_of(bt_message_event_borrow_default_clock_snapshot_const(message));
	for (size_t i = 0; i < SW_COUNT(contexts); i++)
		if (layout->contexts[i] != ABSENT)
			take_field(bt_event_borrow_common_context_field_const(source),
				   layout->contexts[i], &contexts[i], event);
	for (size_t i = 0; i < MAX_FIELDS && layout->schema->fields[i].name; i++)
		take_field(bt_event_borrow_payload_field_const(source), layout->fields[i],
			   &layout->schema->fields[i], event);
	return true;
}

/* The two kinds of loss have the same accessors under different names. */
#define TAKE_GAP(what, event, message)                                                             \
	do {                                                                                       \
		(event)->kind = SW_EVENT_GAP;                                                      \
		(event)->end = UINT64_MAX;                                                         \
		if (bt_message_##what##_get_count(message, &(event)->lost) !=                      \
		    BT_PROPERTY_AVAILABILITY_AVAILABLE)                                            \
			(event)->lost = 0;                                                         \
		if (!bt_stream_class_##what##_have_default_clock_snapshots(                        \
			    bt_stream_borrow_class_const(                                          \
				    bt_message_##what##_borrow_stream_const(message))))            \
			break;                                                                     \
		(event)->time =                                                                    \
			time_of(bt_message_##what##_borrow_beginning_default_clock_snapshot_const( \
				message));                                                         \
		(event)->end = time_of(                                                            \
			bt_message_##what##_borrow_end_default_clock_snapshot_const(message));     \
	} while (0)

static bool take_message(struct reader *reader, const bt_message *message)
{
	bt_message_type type = bt_message_get_type(message);

	reader->event.lost_packets = type == BT_MESSAGE_TYPE_DISCARDED_PACKETS;
	if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
		TAKE_GAP(discarded_events, &reader->event, message);
	else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
		TAKE_GAP(discarded_packets, &reader->event, message);
	else
		return type == BT_MESSAGE_TYPE_EVENT && take_event(reader, message);
	return true;
}

static bool pass_on(void *context, const bt_message *message)
{
	struct reader *reader = context;

	return take_message(reader, message) ? reader->handle(reader->context, &reader->event)
					     : !reader->has_failed;
}

bool sw_ctf_read(const char *folder, sw_event_handler *handle, void *context)
{
	struct reader reader = { .folder = folder, .handle = handle, .context = context };
	bool is_sound = sw_ctf_read_messages(folder, pass_on, &reader) && !reader.has_failed;

	sw_interner_deinit(&reader.classes);
	free(reader.layouts.items);
	return is_sound;
}
