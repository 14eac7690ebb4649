/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/objects.h"
#include "lib/image.h"
#include "lib/memory.h"

#define RECORD_BITS 9
#define PLACES 4

/*
 * A sequence lock on which nobody waits: a reader that meets a writer has a miss, and a writer that
 * meets another gives up.
 */
static struct record {
	sw_u64 sequence; /* odd while it is being written */
	sw_addr start;
	struct sw_range id; /* where the build-id is */
	sw_u64 fingerprint;
	sw_u64 bias;
} records[1 << RECORD_BITS];

static sw_u64 get(const sw_u64 *field)
{
	return __atomic_load_n(field, __ATOMIC_ACQUIRE);
}

static void set(sw_u64 *field, sw_u64 value)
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

/* The id has at least a word. The last word read may overlap the one before. */
SW_INLINE sw_u64 fingerprint(const struct sw_image *image, struct sw_range id)
{
	sw_addr last = id.start + id.size - SW_WORD_SIZE;
	sw_u64 hash = mix(image->range.size, id.size);

	for (sw_addr at = id.start; at < last; at += SW_WORD_SIZE)
		hash = mix(hash, sw_load(at));
	return mix(hash, sw_load(last));
}

/* The first page is there whichever object this is; further on, its own headers must say so. */
static bool can_read_id(struct sw_image *image, struct sw_range id)
{
	if (sw_range_has((struct sw_range){ image->range.start, SW_PAGE_SIZE }, id.start, id.size))
		return true;
	return sw_image_read_headers(image) &&
	       sw_range_has(sw_image_segment(image, id.start, PF_R), id.start, id.size);
}

static bool recall(const struct record *record, struct sw_image *image, sw_u64 *bias)
{
	sw_u64 sequence = get(&record->sequence), expected;
	struct sw_range id;

	if (get(&record->start) != image->range.start)
		return false;
	id = (struct sw_range){ get(&record->id.start), get(&record->id.size) };
	expected = get(&record->fingerprint);
	*bias = get(&record->bias);
	return !(sequence & 1) && get(&record->sequence) == sequence && can_read_id(image, id) &&
	       fingerprint(image, id) == expected;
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
	set(&record->id.start, id.start);
	set(&record->id.size, id.size);
	set(&record->fingerprint, fingerprint(image, id));
	set(&record->bias, bias);
	set(&record->sequence, sequence + 2);
}

static SW_NOINLINE bool meet(sw_addr address, struct sw_image *image, struct sw_keys *keys)
{
	struct sw_range id;

	if (!sw_image_at(address, image) || !sw_image_read_headers(image))
		return false;
	if (sw_image_is_lasting(image)) {
		*keys = SW_LASTING_KEYS;
		return image->range.start + image->range.size < SW_LASTING_BIAS;
	}
	id = sw_image_build_id(image);
	if (id.size < SW_WORD_SIZE || !sw_cache_new_keys(image->range, keys))
		return false;
	remember(image, id, keys->bias);
	return true;
}

bool sw_object_keys(sw_addr address, struct sw_keys *keys)
{
	struct sw_image image;

	if (sw_ask_loader(address, &image)) {
		keys->range = (struct sw_range){ image.range.start + 1, image.range.size };
		for (unsigned place = 0; place < PLACES; place++)
			if (recall(record_at(image.range.start, place), &image, &keys->bias))
				return true;
	}
	return meet(address, &image, keys);
}
