/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The LTTng events of the robust preload: entries and exits that carry a stack id, and the
 * definitions of the nodes and objects behind those ids. LTTng includes this file several times,
 * with different meanings for its macros.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER stapwind_calls_v1
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "calls/preload/events.h"

#if !defined(SW_CALLS_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SW_CALLS_EVENTS_H

#include "calls/preload/objects.h"

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT_CLASS(stapwind_calls_v1, call,
	LTTNG_UST_TP_ARGS(uint64_t, addr, uint64_t, call_site, uint64_t, stack_id),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, addr, addr)
		lttng_ust_field_integer_hex(uint64_t, call_site, call_site)
		lttng_ust_field_integer_hex(uint64_t, stack_id, stack_id)))

/* LTTng evaluates a field once it has room for the event, so `copies` counts what it has kept. */
LTTNG_UST_TRACEPOINT_EVENT_CLASS(stapwind_calls_v1, node_list,
	LTTNG_UST_TP_ARGS(uint64_t, first_id, const uint32_t *, parents, const uint64_t *, frames,
			  uint8_t, count, unsigned *, copies),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, first_id, (++*copies, first_id))
		lttng_ust_field_sequence(uint32_t, parents, parents, uint8_t, count)
		lttng_ust_field_sequence_hex(uint64_t, frames, frames, uint8_t, count)))

LTTNG_UST_TRACEPOINT_EVENT_CLASS(stapwind_calls_v1, loaded_object,
	LTTNG_UST_TP_ARGS(uint64_t, id, const struct sw_calls_object *, object, unsigned *, copies),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, object_id, (++*copies, id))
		lttng_ust_field_integer_hex(uint64_t, start, object->range.start)
		lttng_ust_field_integer_hex(uint64_t, size, object->range.size)
		lttng_ust_field_integer_hex(uint64_t, bias, object->bias)
		lttng_ust_field_integer(uint8_t, lasting, object->is_never_unloaded)
		lttng_ust_field_sequence_hex(uint8_t, build_id, object->build_id, uint8_t,
					     object->build_id_size)
		lttng_ust_field_string(path, object->path)))

LTTNG_UST_TRACEPOINT_EVENT_CLASS(stapwind_calls_v1, full_tree,
	LTTNG_UST_TP_ARGS(uint64_t, tag, uint64_t, capacity, unsigned *, copies),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, tag, (++*copies, tag))
		lttng_ust_field_integer(uint64_t, capacity, capacity)))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, call, stapwind_calls_v1, entry,
	LTTNG_UST_TP_ARGS(uint64_t, addr, uint64_t, call_site, uint64_t, stack_id))
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, call, stapwind_calls_v1, exit,
	LTTNG_UST_TP_ARGS(uint64_t, addr, uint64_t, call_site, uint64_t, stack_id))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, node_list, stapwind_calls_v1, define_nodes,
	LTTNG_UST_TP_ARGS(uint64_t, first_id, const uint32_t *, parents, const uint64_t *, frames,
			  uint8_t, count, unsigned *, copies))
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, node_list, stapwind_calls_v1, repeat_nodes,
	LTTNG_UST_TP_ARGS(uint64_t, first_id, const uint32_t *, parents, const uint64_t *, frames,
			  uint8_t, count, unsigned *, copies))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, loaded_object, stapwind_calls_v1,
	define_object,
	LTTNG_UST_TP_ARGS(uint64_t, id, const struct sw_calls_object *, object, unsigned *, copies))
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, loaded_object, stapwind_calls_v1,
	repeat_object,
	LTTNG_UST_TP_ARGS(uint64_t, id, const struct sw_calls_object *, object, unsigned *, copies))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, full_tree, stapwind_calls_v1,
	define_full_tree,
	LTTNG_UST_TP_ARGS(uint64_t, tag, uint64_t, capacity, unsigned *, copies))
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(stapwind_calls_v1, full_tree, stapwind_calls_v1,
	repeat_full_tree,
	LTTNG_UST_TP_ARGS(uint64_t, tag, uint64_t, capacity, unsigned *, copies))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
