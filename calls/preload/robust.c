/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The robust preload: every entry and exit carries the id of its whole stack. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "calls/preload/events.h"
#undef LTTNG_UST_TRACEPOINT_CREATE_PROBES

#include "calls/format.h"
#include "calls/preload/announce.h"
#include "calls/preload/open_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK_VARIABLE "STAPWIND_CALLS_CHECK_ALL"
#define DEFAULT_CAPACITY (1U << 22)

__attribute__((visibility("default"))) void __cyg_profile_func_enter(void *function, void *site);
__attribute__((visibility("default"))) void __cyg_profile_func_exit(void *function, void *site);

static __thread unsigned events __attribute__((__tls_model__("initial-exec")));

static sw_u32 wanted_capacity(void)
{
	const char *text = secure_getenv(SW_CALLS_CAPACITY_VARIABLE);
	unsigned long long count;
	char *end;

	if (!text)
		return DEFAULT_CAPACITY;
	count = strtoull(text, &end, 10);
	if (!*end && count >= SW_CALLS_FIRST_NODE && count <= SW_CALLS_NODE_MASK)
		return (sw_u32)count;
	fprintf(stderr,
		"stapwind: warning: " SW_CALLS_CAPACITY_VARIABLE " must be from %d to %llu\n",
		SW_CALLS_FIRST_NODE, SW_CALLS_NODE_MASK);
	return DEFAULT_CAPACITY;
}

/* Hooks that stand in front of ours need not pass every event on. */
static bool is_interposed(void)
{
	Dl_info first, own;

	return dladdr(dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter"), &first) &&
	       dladdr((void *)is_interposed, &own) && first.dli_fbase != own.dli_fbase;
}

/* Ahead of LTTng's constructors in this file, which let events begin. */
__attribute__((constructor(101))) static void start(void)
{
	int saved = errno;

	if (!sw_calls_make_tree(wanted_capacity()) || !sw_calls_start_announcing() ||
	    !sw_calls_start_tracking(!secure_getenv(CHECK_VARIABLE) && !is_interposed()))
		fputs("stapwind: warning: no memory for stacks, so all will be unknown; "
		      "a lower " SW_CALLS_CAPACITY_VARIABLE " needs less\n",
		      stderr);
	errno = saved;
}

/* Ahead of LTTng's destructors, which have a priority. */
__attribute__((destructor)) static void finish(void)
{
	if (sw_calls_audience)
		sw_calls_finish_announcing();
}

struct payload {
	uint64_t addr, call_site, stack_id;
};

typedef void probe_fn(void *event, uint64_t addr, uint64_t call_site, uint64_t stack_id);

/*
 * LTTng's own probe copies field by field, which costs as much as finding the stack. So an event
 * with no filter is copied here in one piece, through the same interface. False for any other.
 */
SW_INLINE bool write_in_one_piece(const struct lttng_ust_event_common *event,
				  const struct payload *payload)
{
	struct lttng_ust_probe_ctx where = { sizeof(where), (void *)payload->addr };
	struct lttng_ust_event_recorder *recorder = event->child;
	struct lttng_ust_ring_buffer_ctx room;
	struct lttng_ust_channel_buffer *channel;

	if (SW_UNLIKELY(event->type != LTTNG_UST_EVENT_TYPE_RECORDER))
		return false;
	channel = recorder->chan;
	if (SW_UNLIKELY(!CMM_LOAD_SHARED(channel->parent->session->active) ||
			!CMM_LOAD_SHARED(channel->parent->enabled) ||
			!CMM_LOAD_SHARED(event->enabled) || CMM_LOAD_SHARED(event->eval_filter)))
		return false;
	lttng_ust_ring_buffer_ctx_init(&room, recorder, sizeof(*payload),
				       lttng_ust_rb_alignof(uint64_t), &where);
	if (SW_LIKELY(channel->ops->event_reserve(&room) >= 0)) {
		channel->ops->event_write(&room, payload, sizeof(*payload),
					  lttng_ust_rb_alignof(uint64_t));
		channel->ops->event_commit(&room);
	}
	return true;
}

SW_INLINE void emit(struct lttng_ust_tracepoint *tracepoint, void *function, void *site,
		    sw_u32 node)
{
	struct payload payload = { (uintptr_t)function, (uintptr_t)site, 0 };
	const struct lttng_ust_tracepoint_probe *probe;

	if (SW_UNLIKELY(++events % SW_CALLS_REPEAT_PERIOD == 0) && sw_calls_audience)
		sw_calls_repeat();
	if (SW_LIKELY(node))
		payload.stack_id = sw_calls_id(node);
	else
		sw_calls_announce_unknown(payload.addr);
	lttng_ust_tp_rcu_read_lock();
	for (probe = lttng_ust_tp_rcu_dereference(tracepoint->probes); probe && probe->func;
	     probe++)
		if (!write_in_one_piece(probe->data, &payload))
			((probe_fn *)probe->func)(probe->data, payload.addr, payload.call_site,
						  payload.stack_id);
	lttng_ust_tp_rcu_read_unlock();
}

/* Asking for the frame's address gives the hook a frame record: its caller's fp, then pc. */
SW_INLINE struct sw_cached_frame caller_of(const sw_addr *record)
{
	return (struct sw_cached_frame){ .pc = record[1],
					 .sp = (sw_addr)(record + 2),
					 .fp = record[0] };
}

void __cyg_profile_func_enter(void *function, void *site)
{
	if (lttng_ust_tracepoint_enabled(stapwind_calls_v1, entry)) {
		emit(&lttng_ust_tracepoint_stapwind_calls_v1___entry, function, site,
		     sw_calls_node_for(SW_CALLS_ENTRY, caller_of(__builtin_frame_address(0)),
				       (sw_addr)function, (sw_addr)site));
		return;
	}
	sw_calls_forget_open_calls();
	if (!sw_calls_sessions())
		sw_calls_forget_audience();
}

void __cyg_profile_func_exit(void *function, void *site)
{
	if (lttng_ust_tracepoint_enabled(stapwind_calls_v1, exit))
		emit(&lttng_ust_tracepoint_stapwind_calls_v1___exit, function, site,
		     sw_calls_node_for(SW_CALLS_EXIT, caller_of(__builtin_frame_address(0)),
				       (sw_addr)function, (sw_addr)site));
}
