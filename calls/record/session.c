/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/record/session.h"

#include "calls/format.h"
#include "util/memory.h"
#include "util/message.h"

#include <inttypes.h>
#include <lttng/lttng.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ROBUST SW_CALLS_ROBUST SW_CALLS_VERSION ":"
#define FAST SW_CALLS_FAST SW_CALLS_VERSION ":"
#define SUBBUFFERS 4
#define DEFINITIONS_KIB 1024
#define WAIT_FOR_EVER (-1)
#define EVENTS_PER_CHANNEL 2

struct channel {
	const char *name;
	const char *events[EVENTS_PER_CHANNEL];
};

static const struct preload_channels {
	struct channel definitions, calls;
} robust_channels = { { "definitions", { ROBUST "define_*", "lttng_ust_statedump:procname" } },
		      { "calls", { ROBUST "entry", ROBUST "exit" } } },
  fast_channels = { { "definitions", { "lttng_ust_statedump:*", "lttng_ust_lib:*" } },
		    { "calls", { FAST "entry", FAST "exit" } } };

/*
 * liblttng-ctl prints nothing if its program sets this. Otherwise it warns of a low stack limit as
 * it is loaded, whichever subcommand is run.
 */
__attribute__((visibility("default"))) int lttng_opt_quiet = 1;

static struct lttng_domain user_space = { .type = LTTNG_DOMAIN_UST,
					  .buf_type = LTTNG_BUFFER_PER_UID };

/* `result` is from liblttng-ctl, which gives an error as a negative number. */
static bool succeeded(int result, const char *action)
{
	if (result < 0)
		sw_fail("LTTng cannot %s: %s", action, lttng_strerror(result));
	return result >= 0;
}

static int create_session(const char *name, const char *folder)
{
	struct lttng_session_descriptor *descriptor =
		lttng_session_descriptor_local_create(name, folder);
	enum lttng_error_code code =
		descriptor ? lttng_create_session_ext(descriptor) : LTTNG_ERR_INVALID;

	lttng_session_descriptor_destroy(descriptor);
	return code == LTTNG_OK ? 0 : -(int)code;
}

static int enable_channel(struct lttng_handle *handle, const char *name, uint64_t kib, bool blocks)
{
	struct lttng_channel *channel = lttng_channel_create(&user_space);
	int result;

	if (!channel)
		return -LTTNG_ERR_NOMEM;
	snprintf(channel->name, sizeof(channel->name), "%s", name);
	channel->enabled = true; /* LTTng 2.13 ignores this, but 2.16 does not */
	channel->attr.subbuf_size = kib * 1024 / SUBBUFFERS;
	channel->attr.num_subbuf = SUBBUFFERS;
	result = lttng_channel_set_blocking_timeout(channel, blocks ? WAIT_FOR_EVER : 0);
	if (!result)
		result = lttng_enable_channel(handle, channel);
	lttng_channel_destroy(channel);
	return result;
}

static bool add_context(struct lttng_handle *handle, const char *channel,
			enum lttng_event_context_type type)
{
	struct lttng_event_context context = { .ctx = type };

	return succeeded(lttng_add_context(handle, &context, NULL, channel), "add a context");
}

static int enable_event(struct lttng_handle *handle, const char *channel, const char *pattern)
{
	struct lttng_event *event = lttng_event_create();
	int result;

	if (!event)
		return -LTTNG_ERR_NOMEM;
	snprintf(event->name, sizeof(event->name), "%s", pattern);
	event->type = LTTNG_EVENT_TRACEPOINT;
	event->loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL;
	event->loglevel = -1;
	result = lttng_enable_event(handle, event, channel);
	lttng_event_destroy(event);
	return result;
}

static bool add_channel(struct lttng_handle *handle, const struct channel *channel, uint64_t kib,
			bool blocks)
{
	const char *name = channel->name;
	bool is_added = succeeded(enable_channel(handle, name, kib, blocks), "make a channel") &&
			add_context(handle, name, LTTNG_EVENT_CONTEXT_VPID) &&
			add_context(handle, name, LTTNG_EVENT_CONTEXT_VTID);

	for (size_t i = 0; is_added && i < EVENTS_PER_CHANNEL; i++)
		is_added = succeeded(enable_event(handle, name, channel->events[i]),
				     "enable an event");
	return is_added;
}

bool sw_session_open(struct sw_session *session, const struct sw_session_request *request)
{
	const struct preload_channels *channels =
		request->is_fast ? &fast_channels : &robust_channels;
	struct timespec now;
	char *name;

	clock_gettime(CLOCK_REALTIME, &now);
	name = sw_asprintf("stapwind-%d-%ld", getpid(), now.tv_nsec);
	if (!succeeded(create_session(name, request->folder), "create a session")) {
		free(name);
		return false;
	}
	session->name = name;
	session->blocks = request->blocks;
	session->handle = lttng_create_handle(name, &user_space);
	/* Calls cannot be read without the definitions, so that channel always blocks. */
	return add_channel(session->handle, &channels->definitions, DEFINITIONS_KIB, true) &&
	       add_channel(session->handle, &channels->calls, request->buffer_kib,
			   request->blocks) &&
	       succeeded(lttng_start_tracing(name), "start the session");
}

static void warn_of_losses(const struct sw_session *session)
{
	struct lttng_channel *channels = NULL;
	int count = lttng_list_channels(session->handle, &channels);
	uint64_t total = 0, lost;

	for (int i = 0; i < count; i++)
		if (lttng_channel_get_discarded_event_count(&channels[i], &lost) == 0)
			total += lost;
	free(channels);
	/* LTTng 2.13 sometimes reports a count that is too high by 2^63. */
	total &= INT64_MAX;
	if (total)
		sw_warn("%" PRIu64 " events were lost; %s", total,
			session->blocks
				? "a program waits for room only if it has LTTNG_UST_ALLOW_BLOCKING in its environment"
				: "--block or a larger --buffer would keep them");
}

bool sw_session_close(struct sw_session *session)
{
	bool is_closed;

	if (!session->name)
		return true;
	if (lttng_stop_tracing(session->name) == 0)
		warn_of_losses(session);
	is_closed = succeeded(lttng_destroy_session(session->name), "destroy the session");
	lttng_destroy_handle(session->handle);
	free(session->name);
	return is_closed;
}
