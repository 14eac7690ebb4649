/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The LTTng events of the fast preload. They carry no stack, so a reader rebuilds it by pairing
 * entries with exits. LTTng includes this file several times, with different meanings for its
 * macros.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER stapwind_calls_fast_v1
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "calls/preload/fast_events.h"

#if !defined(SW_CALLS_FAST_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SW_CALLS_FAST_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(stapwind_calls_fast_v1, entry,
	LTTNG_UST_TP_ARGS(uint64_t, addr),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uint64_t, addr, addr)))

LTTNG_UST_TRACEPOINT_EVENT(stapwind_calls_fast_v1, exit, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
