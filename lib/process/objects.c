/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/objects.h"
#include "lib/process/image.h"
#include "lib/process/memory.h"

#define RECORD_BITS 9
#define PLACES 4

/*
 * A sequence lock on which nobody waits: a reader that meets a writer has a miss, and a writer that
 * meets another gives up.
 */
static struct record {
	sw_aligned_u64 sequence; /* odd while it is being written */
	sw_aligned_u64 start;
	sw_aligned_u64 id_start, id_size; /* where the build-id is */
	sw_aligned_u64 fingerprint;
	sw_aligned_u64 bias;
} records[1 << RECORD_BITS];

static sw_u64 get(const sw_aligned_u64 *field)
{
	return __atomic_load_n(field, __ATOMIC_ACQUIRE);
}

static void set(sw_aligned_u64 *field, sw_u64 value)
{
	__atomic_store_n(field, value, __ATOMIC_RELEASE);
}

static struct record *record_at(sw_addr start, unsigned place)
{
	return &records[((start * SW_GOLDEN_RATIO >> (64 - RECORD_BITS)) + place) %
			SW_COUNT(records)];
}

static sw_u64 mix(sw_u64 hash, sw_u64 word)
{
	return (hash << 32 | hash >> 32) * SW_GOLDEN_RATIO + word;
}

/* The id has at least 8 bytes. Its last 8 may overlap others. */
SW_INLINE sw_u64 fingerprint(sw_u64 image_size, struct sw_range id)
{
	const sw_addr last = id.start + id.size - sizeof(sw_u64);
	sw_u64 hash = mix(mix(image_size, sw_load_u64(id.start)), sw_load_u64(last));

	for (sw_addr at = id.start + sizeof(sw_u64); at < last; at += sizeof(sw_u64))
		hash = mix(hash, sw_load_u64(at));
	return hash;
}

/* The first page is there whichever object this is; further on, its own headers must say so. */
SW_INLINE bool can_read_id(struct sw_image *image, struct sw_range id, bool may_read_headers)
{
	if (id.start + id.size - image->range.start <= SW_PAGE_SIZE)
		return true;
	return may_read_headers && sw_image_read_headers(image) &&
	       sw_range_has(sw_image_segment(image, id.start, PF_R), id.start, id.size);
}

SW_INLINE bool recall(const struct record *record, struct sw_image *image, sw_u64 *bias,
		      bool may_read_headers)
{
	sw_u64 sequence = get(&record->sequence), expected;
	struct sw_range id;

	if (get(&record->start) != image->range.start)
		return false;
	id = (struct sw_range){ get(&record->id_start), get(&record->id_size) };
	expected = get(&record->fingerprint);
	*bias = get(&record->bias);
	return get(&record->sequence) == (sequence & ~1ULL) &&
	       can_read_id(image, id, may_read_headers) &&
	       fingerprint(image->range.size, id) == expected;
}

/* An unused record if there is one; else each takes its turn. */
static struct record *choose_record(sw_addr start)
{
	static unsigned turn;

	for (unsigned place = 0; place < PLACES; place++)
		if (!get(&record_at(start, place)->sequence))
			return record_at(start, place);
	return record_at(start, __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED) % PLACES);
}

static void remember(const struct sw_image *image, struct sw_range id, sw_u64 bias)
{
	struct record *record = choose_record(image->range.start);
	sw_u64 sequence = get(&record->sequence) & ~1ULL;

	if (!__atomic_compare_exchange_n(&record->sequence, &sequence, sequence + 1, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return;
	set(&record->start, image->range.start);
	set(&record->id_start, id.start);
	set(&record->id_size, id.size);
	set(&record->fingerprint, fingerprint(image->range.size, id));
	set(&record->bias, bias);
	set(&record->sequence, sequence + 2);
}

static SW_NOINLINE bool meet(sw_addr address, struct sw_image *image, struct sw_keys *keys)
{
	struct sw_range id;

	if (!sw_image_at(address, image) || !sw_image_read_headers(image))
		return false;
	if (sw_image_is_never_unloaded(image)) {
		*keys = SW_NEVER_UNLOADED_KEYS;
		return image->range.start + image->range.size < keys->range.size;
	}
	id = sw_image_build_id(image);
	if (id.size < sizeof(sw_u64) || !sw_new_keys(image->range, keys))
		return false;
	remember(image, id, keys->bias);
	return true;
}

static SW_NOINLINE bool search(sw_addr address, struct sw_image *image, struct sw_keys *keys)
{
	for (unsigned place = 0; place < PLACES; place++)
		if (recall(record_at(image->range.start, place), image, &keys->bias, true))
			return true;
	return meet(address, image, keys);
}

bool sw_object_keys(sw_addr address, struct sw_keys *keys)
{
	struct sw_image image;

	if (!sw_ask_loader(address, &image))
		return meet(address, &image, keys);
	keys->range = (struct sw_range){ image.range.start + 1, image.range.size };
	/* Every walk through such an object comes here, so the usual case has no loop or call. */
	return recall(record_at(image.range.start, 0), &image, &keys->bias, false) ||
	       search(address, &image, keys);
}
