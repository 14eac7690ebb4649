/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/announce.h"

#include "calls/format.h"
#include "calls/preload/nodes.h"
#include "lib/process/memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>

#define BATCH 64
/* At exit: how often, and how long each time, to wait for room. */
#define MAX_WAITS 200
#define WAIT_NANOSECONDS 1000000

#define GET(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define SET(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define IS_ON(event) lttng_ust_tracepoint_enabled(stapwind_calls_v1, event)

enum occasion { DEFINE, REPEAT };

struct sw_calls_audience *sw_calls_audience;
static sw_u64 object_tags[SW_CALLS_MAX_OBJECTS + 1];

bool sw_calls_start_announcing(void)
{
	size_t size = sizeof(*sw_calls_audience) + (sw_calls_tree.capacity + 1) * sizeof(sw_u64);
	struct sw_calls_audience *audience = sw_map_zeroes(size);

	if (!audience)
		return false;
	/* The first also covers _Fork and clone, but needs Linux 4.14. */
	if (madvise(audience, size, MADV_WIPEONFORK) != 0 &&
	    pthread_atfork(NULL, NULL, sw_calls_forget_audience) != 0)
		return false;
	__atomic_store_n(&sw_calls_audience, audience, __ATOMIC_RELEASE);
	return true;
}

static sw_u64 random_tag(void)
{
	struct timespec now;
	sw_u64 bits = 0;

	if (sw_syscall(SYS_getrandom, (long)&bits, sizeof(bits), GRND_NONBLOCK, 0) < 0) {
		clock_gettime(CLOCK_REALTIME, &now);
		bits = (sw_u64)sw_syscall(SYS_gettid, 0, 0, 0, 0) * SW_GOLDEN_RATIO;
		bits = (bits + (sw_u64)now.tv_nsec + ((sw_u64)now.tv_sec << 30)) * SW_GOLDEN_RATIO;
	}
	return bits > SW_CALLS_NODE_MASK ? bits & ~SW_CALLS_NODE_MASK : ~SW_CALLS_NODE_MASK;
}

static sw_u64 current_tag(void)
{
	struct sw_calls_audience *audience = sw_calls_audience;
	const void *sessions = sw_calls_sessions();
	sw_u64 tag = GET(audience->tag), next;

	if (tag && GET(audience->sessions) == sessions)
		return tag;
	next = random_tag();
	SET(audience->sessions, sessions);
	return __atomic_compare_exchange_n(&audience->tag, &tag, next, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED) ||
			       !tag
		       ? next
		       : tag;
}

/* These two return whether LTTng kept the event. */
static bool send_object(enum occasion occasion, sw_u64 tag, unsigned number)
{
	const struct sw_calls_object *object = sw_calls_object(number);
	unsigned copies = 0;

	if (object && occasion == DEFINE)
		lttng_ust_tracepoint(stapwind_calls_v1, define_object, tag | number, object,
				     &copies);
	else if (object)
		lttng_ust_tracepoint(stapwind_calls_v1, repeat_object, tag | number, object,
				     &copies);
	return copies || !object;
}

static SW_NOINLINE bool send_nodes(enum occasion occasion, sw_u64 tag, sw_u32 first, sw_u32 last)
{
	uint8_t count = (uint8_t)(last - first < BATCH ? last - first + 1 : BATCH);
	uint64_t frames[BATCH];
	uint32_t parents[BATCH];
	unsigned copies = 0;

	/* A node that another thread is still writing has a 0 in it, and readers pass it over. */
	for (unsigned i = 0; i < count; i++) {
		frames[i] = GET(sw_calls_tree.nodes[first + i].frame);
		parents[i] = GET(sw_calls_tree.nodes[first + i].parent);
	}
	if (occasion == DEFINE)
		lttng_ust_tracepoint(stapwind_calls_v1, define_nodes, tag | first, parents, frames,
				     count, &copies);
	else
		lttng_ust_tracepoint(stapwind_calls_v1, repeat_nodes, tag | first, parents, frames,
				     count, &copies);
	return copies;
}

static bool define_objects(sw_u64 tag)
{
	for (unsigned number = 1; IS_ON(define_object) && number <= sw_calls_object_count();
	     number++) {
		if (GET(object_tags[number]) == tag || !sw_calls_object(number))
			continue;
		if (!send_object(DEFINE, tag, number))
			return false;
		SET(object_tags[number], tag);
	}
	return true;
}

static bool is_defined(sw_u64 tag, sw_u32 node)
{
	return node < SW_CALLS_FIRST_NODE || GET(sw_calls_audience->node_tags[node]) == tag;
}

/* A node counts as defined only once its objects and callers are. */
static bool define_stack(sw_u64 tag, sw_u32 leaf)
{
	const struct sw_tree_node *nodes = sw_calls_tree.nodes;
	sw_u32 end = leaf;

	if (!define_objects(tag))
		return false;
	while (!is_defined(tag, end)) {
		sw_u32 last = end;

		/* Frames that are new together have numbers in a row, and share an event. */
		while (nodes[end].parent == end - 1 && !is_defined(tag, end - 1) &&
		       last - end + 1 < BATCH)
			end--;
		if (!send_nodes(DEFINE, tag, end, last))
			return false;
		end = nodes[end].parent;
	}
	for (sw_u32 node = leaf; node != end; node = nodes[node].parent)
		SET(sw_calls_audience->node_tags[node], tag);
	return true;
}

static void owe(sw_u32 node)
{
	sw_u32 first = GET(sw_calls_audience->first_owed);

	while ((!first || node < first) &&
	       !__atomic_compare_exchange_n(&sw_calls_audience->first_owed, &first, node, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

sw_u64 sw_calls_announce(sw_u32 node)
{
	sw_u64 tag = current_tag();

	if (IS_ON(define_nodes) && !define_stack(tag, node))
		owe(node);
	return tag | node;
}

static bool is_tree_full(void)
{
	return GET(sw_calls_tree.refusals);
}

static bool send_full_tree(enum occasion occasion, sw_u64 tag)
{
	unsigned copies = 0;

	if (occasion == DEFINE)
		lttng_ust_tracepoint(stapwind_calls_v1, define_full_tree, tag,
				     sw_calls_tree.capacity, &copies);
	else
		lttng_ust_tracepoint(stapwind_calls_v1, repeat_full_tree, tag,
				     sw_calls_tree.capacity, &copies);
	return copies;
}

void sw_calls_announce_unknown(sw_addr function)
{
	sw_u64 tag;

	if (!sw_calls_audience)
		return;
	tag = current_tag();
	sw_calls_object_at(function);
	define_objects(tag);
	if (GET(sw_calls_audience->full_tag) != tag && is_tree_full() &&
	    send_full_tree(DEFINE, tag))
		SET(sw_calls_audience->full_tag, tag);
}

/* Defines the nodes that LTTng had no room for, and all later ones. False if it is still full. */
static bool pay_debts(sw_u64 tag)
{
	sw_u32 node = GET(sw_calls_audience->first_owed);

	if (!node || !IS_ON(define_nodes))
		return true;
	node = __atomic_exchange_n(&sw_calls_audience->first_owed, 0, __ATOMIC_RELAXED);
	for (; node && node <= GET(sw_calls_tree.used); node++)
		if (!is_defined(tag, node) && sw_tree_node(&sw_calls_tree, node) &&
		    !define_stack(tag, node)) {
			owe(node);
			return false;
		}
	return true;
}

void sw_calls_repeat(void)
{
	struct sw_calls_audience *audience = sw_calls_audience;
	sw_u32 last = GET(sw_calls_tree.used), node, object;
	sw_u64 tag = current_tag();

	if (!pay_debts(tag) || !IS_ON(repeat_nodes) || last < SW_CALLS_FIRST_NODE)
		return;
	node = GET(audience->next_node);
	if (node < SW_CALLS_FIRST_NODE || node > last)
		node = SW_CALLS_FIRST_NODE;
	if (send_nodes(REPEAT, tag, node, last))
		SET(audience->next_node, node + BATCH);
	object = GET(audience->next_object);
	object = object < sw_calls_object_count() ? object + 1 : 1;
	if (send_object(REPEAT, tag, object))
		SET(audience->next_object, object);
	if (object == 1 && is_tree_full())
		send_full_tree(REPEAT, tag);
}

/* False after MAX_WAITS: a filter that drops every definition looks like a full buffer. */
static bool wait_for_room(unsigned *waits)
{
	const struct timespec pause = { .tv_nsec = WAIT_NANOSECONDS };

	if (*waits == MAX_WAITS)
		return false;
	++*waits;
	sw_syscall(SYS_nanosleep, (long)&pause, 0, 0, 0);
	return true;
}

void sw_calls_finish_announcing(void)
{
	sw_u64 tag = GET(sw_calls_audience->tag);
	sw_u32 last = GET(sw_calls_tree.used);
	unsigned waits = 0;

	if (!tag)
		return;
	while (!pay_debts(tag) && wait_for_room(&waits))
		;
	for (sw_u32 node = SW_CALLS_FIRST_NODE; node <= last; node += BATCH)
		send_nodes(REPEAT, tag, node, last);
	for (unsigned number = 1; number <= sw_calls_object_count(); number++)
		send_object(REPEAT, tag, number);
}
