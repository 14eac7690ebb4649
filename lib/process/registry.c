/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/registry.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define STRIPE_BITS 6

/* Readers count themselves here; threads seldom share a stripe, and so a cache line. */
static struct {
	_Alignas(64) unsigned long readers;
} stripes[1 << STRIPE_BITS];

static pthread_mutex_t writer = PTHREAD_MUTEX_INITIALIZER;

/*
 * Removed entries gather in `retired`, then wait in `draining` until each stripe has been seen
 * empty once: any later reader cannot have reached them.
 */
static struct sw_registered *retired, *draining;
static sw_u64 undrained_stripes;

static unsigned own_stripe(void)
{
	return (unsigned)(sw_thread_pointer() * SW_GOLDEN_RATIO >> (64 - STRIPE_BITS));
}

static struct sw_registered *follow(struct sw_registered **link)
{
	return __atomic_load_n(link, __ATOMIC_SEQ_CST);
}

const struct sw_registered *sw_registry_hold(struct sw_registry *registry, sw_addr address)
{
	struct sw_registered **links = registry->first;

	if (sw_registry_is_empty(registry))
		return NULL;
	__atomic_fetch_add(&stripes[own_stripe()].readers, 1, __ATOMIC_SEQ_CST);
	for (unsigned level = SW_REGISTRY_LEVELS; level--;)
		for (struct sw_registered *entry;
		     (entry = follow(&links[level])) && entry->range.start <= address;
		     links = entry->next)
			if (address - entry->range.start < entry->range.size)
				return entry;
	sw_registry_release();
	return NULL;
}

void sw_registry_release(void)
{
	__atomic_fetch_sub(&stripes[own_stripe()].readers, 1, __ATOMIC_RELEASE);
}

static void lock(void)
{
	pthread_mutex_lock(&writer);
}

static void unlock(void)
{
	pthread_mutex_unlock(&writer);
}

static void forget_other_threads(void)
{
	for (unsigned i = 0; i < SW_COUNT(stripes); i++)
		if (i != own_stripe())
			stripes[i].readers = 0;
	unlock();
}

static void watch_forks(void)
{
	pthread_atfork(lock, unlock, forget_other_threads);
}

static void start_writing(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	lock();
}

/* Returns the entries that no reader can hold any more. */
static struct sw_registered *take_drained(void)
{
	struct sw_registered *drained;

	if (!draining) {
		draining = retired;
		retired = NULL;
		undrained_stripes = ~0ULL;
	}
	for (unsigned i = 0; draining && i < SW_COUNT(stripes); i++)
		if (!__atomic_load_n(&stripes[i].readers, __ATOMIC_SEQ_CST))
			undrained_stripes &= ~(1ULL << i);
	if (undrained_stripes)
		return NULL;
	drained = draining;
	draining = NULL;
	return drained;
}

static int finish_writing(int status)
{
	struct sw_registered *drained = take_drained();

	unlock();
	while (drained) {
		struct sw_registered *entry = drained;

		drained = entry->next_retired;
		free(entry);
	}
	return status;
}

/* Finds, on each level, the link to the first entry that ends after `address`. */
static void find_links(struct sw_registry *registry, sw_addr address,
		       struct sw_registered **found[SW_REGISTRY_LEVELS])
{
	struct sw_registered **links = registry->first;

	for (unsigned level = SW_REGISTRY_LEVELS; level--;) {
		while (links[level] &&
		       links[level]->range.start + links[level]->range.size <= address)
			links = links[level]->next;
		found[level] = &links[level];
	}
}

/* A quarter of the entries on each level are on the next one too. */
static unsigned choose_levels(sw_addr start)
{
	sw_u64 mixed = start * SW_GOLDEN_RATIO;

	mixed = (mixed ^ mixed >> 32) * SW_GOLDEN_RATIO;
	return 1 + (unsigned)__builtin_clzll(mixed | 1ULL << (64 - 2 * SW_REGISTRY_LEVELS)) / 2;
}

struct sw_registered *sw_registered_create(struct sw_range range, size_t payload_size)
{
	unsigned levels = choose_levels(range.start);
	struct sw_registered *entry =
		malloc(sizeof(*entry) + levels * sizeof(void *) + payload_size);

	if (entry)
		*entry = (struct sw_registered){ range, &entry->next[levels], NULL, levels };
	return entry;
}

int sw_registry_add(struct sw_registry *registry, struct sw_registered *entry)
{
	struct sw_registered **links[SW_REGISTRY_LEVELS];

	start_writing();
	find_links(registry, entry->range.start, links);
	if (*links[0] && (*links[0])->range.start < entry->range.start + entry->range.size) {
		unlock();
		free(entry);
		return -EEXIST;
	}
	/* From the bottom up: a reader that meets the entry on one level goes on below it. */
	for (unsigned level = 0; level < entry->levels; level++) {
		entry->next[level] = *links[level];
		__atomic_store_n(links[level], entry, __ATOMIC_SEQ_CST);
	}
	return finish_writing(0);
}

int sw_registry_remove(struct sw_registry *registry, sw_addr start)
{
	struct sw_registered **links[SW_REGISTRY_LEVELS], *entry;

	start_writing();
	find_links(registry, start, links);
	entry = *links[0];
	if (!entry || entry->range.start != start)
		return finish_writing(-ENOENT);
	for (unsigned level = entry->levels; level--;)
		__atomic_store_n(links[level], entry->next[level], __ATOMIC_SEQ_CST);
	entry->next_retired = retired;
	retired = entry;
	return finish_writing(0);
}
